export const isSuccess = (status: number | null) => status !== null && status >= 200 && status < 300;

export const isClientError = (status: number | null) => status !== null && status >= 400 && status < 500;
