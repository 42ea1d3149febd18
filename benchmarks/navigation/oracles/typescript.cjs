// Reads a JSON list of paths, and prints the truth that truth.py describes.
// Each file is compiled with the nearest tsconfig.json. Of a large project, the calls of a seeded choice of files are asked.
const fs = require("fs"), path = require("path"), crypto = require("crypto");
const [compiler, checkout] = process.argv.slice(2);
const ts = require(compiler);
const MOST_BYTES = 2.5e6;

const paths = JSON.parse(fs.readFileSync(0, "utf8")), own = new Set(paths);
const hash = (text) => crypto.createHash("sha1").update(text).digest("hex");
let bytes = 0;
const judged = new Set(
  paths.map((it) => [hash(it), it]).sort().map((it) => it[1])
    .filter((it) => (bytes += fs.statSync(path.join(checkout, it)).size) < MOST_BYTES),
);
const truth = { files: [...judged], definitions: [], calls: [] };
let checker;

const relative = (node) => path.relative(checkout, node.getSourceFile().fileName);
const lineOf = (node) => node.getSourceFile().getLineAndCharacterOfPosition(node.getStart()).line + 1;
const nameOf = (node) => ts.getNameOfDeclaration(node) ?? node;
const idOf = (node) => `${own.has(relative(node)) ? "" : "foreign:"}${relative(node)}:${lineOf(nameOf(node))}`;
const isFunction = (node) => node && (ts.isArrowFunction(node) || ts.isFunctionExpression(node) || ts.isFunctionTypeNode(node));

function kindOf(node) {
  if (ts.isClassDeclaration(node)) return "class";
  if (ts.isFunctionDeclaration(node)) return "function";
  if (ts.isMethodDeclaration(node) || ts.isMethodSignature(node)) return "method";
  if (ts.isVariableDeclaration(node) && isFunction(node.initializer)) return "function";
  if (ts.isPropertySignature(node) && isFunction(node.type)) return "method";
  if ((ts.isPropertyDeclaration(node) || ts.isPropertyAssignment(node)) && isFunction(node.initializer)) return "method";
  const isAssigned = ts.isPropertyAccessExpression(node) && ts.isBinaryExpression(node.parent) && node.parent.left === node;
  if (isAssigned && isFunction(node.parent.right) && checker.getSymbolAtLocation(node.name)?.declarations?.includes(node)) return "method";
}

// Where a symbol is declared. An import, `{ name }`, `{ name: name }` and `const { name } = object` only pass a name on.
function declarations(symbol, depth = 0) {
  if (symbol && symbol.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
  return (symbol?.declarations ?? []).flatMap((node) => {
    if (depth > 10) return [];
    if (ts.isShorthandPropertyAssignment(node)) return declarations(checker.getShorthandAssignmentValueSymbol(node), depth + 1);
    if (ts.isBindingElement(node) && ts.isObjectBindingPattern(node.parent) && !node.dotDotDotToken) {
      const whole = checker.getNonNullableType(checker.getTypeAtLocation(node.parent));
      return declarations(checker.getPropertyOfType(whole, (node.propertyName ?? node.name).getText()), depth + 1);
    }
    if (ts.isPropertyAssignment(node) && ts.isIdentifier(node.initializer) && node.initializer.text === node.name.getText())
      return declarations(checker.getSymbolAtLocation(node.initializer), depth + 1);
    return [node];
  });
}

function ancestors(owner, depth = 0) {
  const direct = (owner.heritageClauses ?? []).flatMap((clause) => clause.types.map((it) => checker.getTypeAtLocation(it)));
  const declared = depth < 10 ? direct.flatMap((it) => it.symbol?.declarations ?? []) : [];
  return [...direct, ...declared.flatMap((it) => ancestors(it, depth + 1))];
}

// The members of that name in what a class or interface extends or implements, or in the type that an object literal is given.
function overridden(node, name) {
  const owner = node.parent;
  const types = ts.isObjectLiteralExpression(owner)
    ? [checker.getContextualType(owner)].filter(Boolean)
    : ancestors(owner);
  return types.flatMap((it) => (it.isUnion() ? it.types : [it]))
    .flatMap((it) => declarations(checker.getPropertyOfType(it, name))).filter((it) => it !== node).map(idOf);
}

function calledName(node) {
  let called = ts.isCallExpression(node) || ts.isNewExpression(node) || ts.isDecorator(node) ? node.expression
    : ts.isTaggedTemplateExpression(node) ? node.tag
    : ts.isJsxOpeningLikeElement(node) && !/^[a-z][\w-]*$/.test(node.tagName.getText()) ? node.tagName : undefined;
  while (called && (ts.isNonNullExpression(called) || ts.isParenthesizedExpression(called))) called = called.expression;
  if (called && ts.isPropertyAccessExpression(called)) called = called.name;
  return called && ts.isMemberName(called) ? called : undefined;
}

function visit(node) {
  const kind = kindOf(node), file = relative(node);
  if (kind && node.name && ts.isMemberName(node.name)) {
    const same = (checker.getSymbolAtLocation(node.name)?.declarations ?? []).filter((it) => relative(it) === file);
    const lines = [...new Set([node, ...same].map((it) => lineOf(nameOf(it))))];
    if ((same.find(kindOf) ?? node) === node) {
      const overrides = kind === "method" ? overridden(node, node.name.text) : [];
      truth.definitions.push({ path: file, line: lines[0], other_lines: lines.slice(1), name: node.name.text, kind, overrides });
    }
  }
  const name = judged.has(file) && calledName(node);
  if (name) {
    const targets = [...new Set(declarations(checker.getSymbolAtLocation(name)).map(idOf))];
    truth.calls.push({ path: file, line: lineOf(name), name: name.text, targets });
  }
  ts.forEachChild(node, visit);
}

const byConfig = new Map(), libraries = {};
for (const file of paths.map((it) => path.join(checkout, it))) {
  const config = ts.findConfigFile(path.dirname(file), (it) => it.startsWith(checkout) && fs.existsSync(it));
  byConfig.set(config, [...(byConfig.get(config) ?? []), file]);
}
for (const [config, files] of byConfig) {
  const host = { ...ts.sys, onUnRecoverableConfigFileDiagnostic() {} };
  const given = config ? ts.getParsedCommandLineOfConfigFile(config, {}, host).options : { module: ts.ModuleKind.Preserve };
  const options = { target: ts.ScriptTarget.ESNext, jsx: ts.JsxEmit.Preserve, ...given, allowJs: true, traceResolution: false };
  const reader = ts.createCompilerHost(options), read = reader.getSourceFile;
  reader.getSourceFile = (file, ...more) => (file.startsWith(compiler) ? (libraries[file] ??= read(file, ...more)) : read(file, ...more));
  const program = ts.createProgram(files, options, reader);
  checker = program.getTypeChecker();
  for (const file of files) visit(program.getSourceFile(file));
}
process.stdout.write(JSON.stringify(truth));
