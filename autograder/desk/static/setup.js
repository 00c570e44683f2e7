// What the server wrote into the page: its base address, its XSRF token, and the sentences of the scripts.

export const setup = JSON.parse(document.getElementById("setup").textContent);
