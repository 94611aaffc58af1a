// Activates an unpacked extension against a stand-in for the `vscode` module, and prints what the
// language client was asked to start. The client's own modules are the packaged ones.
const Module = require("module");
const path = require("path");

const load = Module._load;
const known = { workspace: { getConfiguration: () => new Map(), onDidChangeConfiguration() {} }, commands: { registerCommand() {} } };
const vscode = new Proxy(known, { get: (_, name) => known[name] ?? class {} });
Module._load = function (name, ...rest) {
  if (name === "vscode") return vscode;
  const loaded = load.call(this, name, ...rest);
  if (name !== "vscode-languageclient/node") return loaded;
  if (typeof loaded.LanguageClient !== "function") throw new Error("no LanguageClient");
  return {
    LanguageClient: class {
      constructor(_id, _name, server, options) {
        this.start = () => console.log(JSON.stringify({ ...server, ...options }));
      }
    },
  };
};

require(path.resolve(process.argv[2])).activate({ subscriptions: [] });
