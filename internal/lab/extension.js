// A JupyterLab extension. It is a module federation container, as JupyterLab's builder would emit, with no build step:
// https://jupyterlab.readthedocs.io/en/stable/extension/extension_dev.html#prebuilt-extensions
(() => {
  let sharedModules;

  async function importShared(name) {
    const factory = await Object.values(sharedModules[name])[0].get();
    return factory();
  }

  // JupyterLab's Run All selects the last cell and scrolls to it. This one keeps the selection and the scroll position.
  function keepScrollPositionOnRunAll(actions) {
    const runCells = actions.runCells;
    actions.runCells = (notebook, ...rest) => {
      notebook.scrollToItem = async () => {};
      try {
        return runCells(notebook, ...rest);
      } finally {
        delete notebook.scrollToItem;
      }
    };
    actions.runAll = (notebook, ...rest) => actions.runCells(notebook, notebook.widgets, ...rest);
  }

  // A page that opens on a running kernel shows the saved outputs, which may be older than the saved code. The kernel
  // lists the cells that it has been sent, and answers a replay request with a cell's outputs, past and future.
  async function replayExecutions({content, context, sessionContext}) {
    await Promise.all([context.ready, sessionContext.ready]);
    const kernelInfo = await sessionContext.session?.kernel?.info;
    const executedCode = kernelInfo?.pinnlab_cells ?? {};
    for (const cell of content.widgets) {
      const {model} = cell;
      if (model.type === "code" && model.executionState !== "running" && executedCode[model.id] === model.sharedModel.source) {
        // A cell that was skipped or cancelled rejects, and its output says why.
        cell.constructor.execute(cell, sessionContext, {pinnlab_replay: true}).catch(() => {});
      }
    }
  }

  const plugin = {
    id: "pinnlab:notebook",
    autoStart: true,
    async activate(app) {
      app.docRegistry.addWidgetExtension("Notebook", {createNew: panel => void replayExecutions(panel)});
      keepScrollPositionOnRunAll((await importShared("@jupyterlab/notebook")).NotebookActions);
    },
  };

  (window._JUPYTERLAB ??= {}).pinnlab = {
    init: scope => { sharedModules = scope; },
    get: async () => () => ({__esModule: true, default: plugin}),
  };
})();
