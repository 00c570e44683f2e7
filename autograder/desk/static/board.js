export const boardScreen = async () => [];
