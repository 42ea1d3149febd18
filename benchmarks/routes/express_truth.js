// Prints the routes that an Express application adds: node express_truth.js CHECKOUT/app.js > TRUTH.json
// Only Express need be installed, on NODE_PATH. Every other package is a stand-in, and nothing listens.
const Module = require("module");
const path = require("path");
const express = require("express");

const entry = path.resolve(process.argv[2]);
const standIn = new Proxy(function () {}, {
  get: (_, key) => (key === Symbol.toPrimitive ? () => "" : key === "length" || key === "handle" ? undefined : standIn),
  apply: () => standIn,
  construct: () => standIn,
  set: () => true,
});
const load = Module._load;
Module._load = (name, parent, ...rest) => {
  const isStoodIn = parent.filename.startsWith(path.dirname(entry)) && !/^(\.|express$)/.test(name);
  return isStoodIn && !Module.isBuiltin(name) ? standIn : load(name, parent, ...rest);
};

const { use, route } = express.Router.prototype;
const tables = new Map();
const add = (router, row) => tables.set(router, [...(tables.get(router) ?? []), row]);
express.Router.prototype.use = function (prefix, ...handlers) {
  for (const child of [prefix, ...handlers]) add(this, { prefix: typeof prefix === "string" ? prefix : "", child });
  return use.call(this, prefix, ...handlers);
};
express.Router.prototype.route = function (pattern) {
  const [, file, line] = new Error().stack.match(new RegExp(`${path.dirname(entry)}/([^:]+):(\\d+)`));
  const made = route.call(this, pattern);
  add(this, { pattern, made, declared: `${file}:${line}` });
  return made;
};

function* routes(router, prefix) {
  for (const row of tables.get(router) ?? []) {
    if (row.child) yield* routes(row.child, prefix + row.prefix.replace(/\/$/, ""));
    for (const method of Object.keys(row.made?.methods ?? {})) {
      const request = `${method.toUpperCase()} ${(prefix + row.pattern).replace(/[:*]\w+/g, "7")}`;
      yield { request, declared: row.declared };
    }
  }
}

express.application.listen = function () {
  process.stdout.write(JSON.stringify({ routes: [...routes(this.router, "")] }), () => process.exit());
};
console.log = console.error;
process.chdir(path.dirname(entry));
require(entry);
