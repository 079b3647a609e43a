/** Whether a gateway is given as a profile's path, and not by name. */
export const isProfilePath = (gateway: string) => /[/\\]|\.(?:ya?ml|json)$/i.test(gateway);
