export const linkScreen = async () => [];
