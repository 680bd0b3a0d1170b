export const WRONG_PASSWORD = "The email address or the password is wrong.";
export const DEAD_LINK = "This link has been used, has expired, or is not whole. Restart Oncegate to get another.";
export const ALREADY_SET_UP = "There is an account already. Sign in, or add one with: oncegate users create";
