export const QUOTE_HINT = "Put a value that has a space in quotes.";
