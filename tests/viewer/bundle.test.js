// The bundler works on text. These tests hold its result to what a real parser makes of the modules.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { parse } from "espree";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const SOURCES = join(ROOT, "assets/viewer");
const folder = mkdtempSync(join(tmpdir(), "flamereport-bundle-"));
after(() => rmSync(folder, { recursive: true }));

function bundle(entry) {
  const out = join(folder, "bundle.js");
  execFileSync("cmake", [`-DENTRY=${entry}`, `-DOUT=${out}`, "-P", "cmake/BundleViewer.cmake"], {
    cwd: ROOT,
    stdio: "pipe",
  });
  return readFileSync(out, "utf8");
}

const withoutPositions = (node) =>
  JSON.stringify(node, (key, value) => (["start", "end"].includes(key) ? undefined : value));
const text = bundle(join(SOURCES, "main.js"));
const bodyOf = (path) => parse(readFileSync(path, "utf8"), { ecmaVersion: 2022, sourceType: "module" }).body;
const statementsOf = (path) =>
  bodyOf(path)
    .filter(({ type }) => type !== "ImportDeclaration")
    .map((node) => node.declaration ?? node);
const modules = readdirSync(SOURCES, { recursive: true })
  .filter((name) => name.endsWith(".js"))
  .map((name) => join(SOURCES, name));
const statements = modules.flatMap(statementsOf);

test("the bundle holds every statement of every module, unchanged", () => {
  const [, ...bundled] = parse(text, { ecmaVersion: 2022 }).body[0].expression.callee.body.body;
  assert.deepEqual(bundled.map(withoutPositions).sort(), statements.map(withoutPositions).sort());
});

test("the standalone SVG's script passes through the bundler unchanged too", () => {
  const entry = join(ROOT, "assets/svg.js");
  const [, ...bundled] = parse(bundle(entry), { ecmaVersion: 2022 }).body[0].expression.callee.body.body;
  const written = [join(SOURCES, "model/pattern.js"), entry].flatMap(statementsOf);
  assert.deepEqual(bundled.map(withoutPositions), written.map(withoutPositions));
});

test("top-level names are unique, and no import renames one", () => {
  const names = statements.flatMap((node) => (node.declarations ?? [node]).flatMap(({ id }) => id?.name ?? []));
  assert.ok(names.length > 100);
  assert.deepEqual(
    names.filter((name, index) => names.indexOf(name) !== index),
    [],
  );
  const imports = modules.flatMap(bodyOf).flatMap(({ specifiers = [] }) => specifiers);
  assert.deepEqual(
    imports.filter(({ imported, local }) => imported?.name !== local.name),
    [],
  );
});

test("code and styles stay under 300 KB", () => {
  const styles = readdirSync(join(SOURCES, "css")).map((name) => readFileSync(join(SOURCES, "css", name), "utf8"));
  const bytes = Buffer.byteLength(text + styles.join(""));
  assert.ok(bytes < 300_000, `${bytes} bytes`);
});

test("text that would end the script element is refused", () => {
  for (const danger of ["</SCRIPT>", "<!--", "]]>"]) {
    writeFileSync(join(folder, "bad.js"), `console.log("${danger}");\n`);
    assert.throws(() => bundle(join(folder, "bad.js")), /must not contain/);
  }
});
