// The script that JupyterLite loads as our extension. It starts `plugin.js`, and gives it access to JupyterLab's modules.
(() => {
  const here = document.currentScript.src;
  let scope;
  const shared = async (name) => {
    const versions = Object.values(scope[name]);
    return (await (versions.find(({ loaded }) => loaded) ?? versions[0]).get())();
  };
  (window._JUPYTERLAB ??= {}).autograder = {
    init: (modules) => void (scope = modules),
    get: async () => {
      const plugin = await (await import(new URL("./plugin.js", here))).plugin(shared);
      return () => ({ __esModule: true, default: plugin });
    },
  };
})();
