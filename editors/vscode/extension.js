// Starts `milgate lsp` for MIL documents. Highlighting works without it.
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

async function start() {
  const command = vscode.workspace.getConfiguration("milgate").get("path") || "milgate";
  client = new LanguageClient(
    "milgate",
    "milgate",
    { command, args: ["lsp"] },
    { documentSelector: [{ language: "mil" }] },
  );
  try {
    await client.start();
  } catch {
    client = undefined;
    vscode.window.showErrorMessage(`Cannot run "${command} lsp". Install milgate, or set milgate.path.`);
  }
}

async function deactivate() {
  const running = client;
  client = undefined;
  if (running?.isRunning()) await running.stop();
}

async function restart() {
  await deactivate();
  await start();
}

async function activate(context) {
  context.subscriptions.push(
    vscode.commands.registerCommand("milgate.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("milgate.path")) restart();
    }),
  );
  await start();
}

module.exports = { activate, deactivate };
