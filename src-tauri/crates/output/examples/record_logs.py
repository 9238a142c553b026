"""Runs real programs so that each fails once, half way through, and saves what they print.

Usage: record_logs.py FOLDER STEPS [NAME...]

Each log's first line is text that a digest of the rest must hold. Needs the programs on PATH.
"""

import hashlib
import random
import subprocess
import sys
import tempfile
from pathlib import Path

FOLDER, STEPS, ONLY = Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3:]
WORDS = """user cart order token cache parse error retry timeout invalid empty nested merge index
query stream header upload failed session locale price route schema""".split()


def steps(usual: str, odd: str, share: int = 1) -> str:
    """One line a step, with NAME and NUMBER filled in. The middle step is `odd`."""
    count = max(STEPS // share, 12)
    lines = [odd if step == count // 2 else usual for step in range(count)]
    names = ["_".join(random.sample(WORDS, 3)) + f"_{step}" for step in range(count)]
    return "".join(
        line.replace("NAME", name).replace("NUMBER", str(step)) + "\n"
        for step, (line, name) in enumerate(zip(lines, names))
    )


def record(name: str, wanted: str, command: str, files: dict[str, str]) -> None:
    if ONLY and name not in ONLY:
        return
    with tempfile.TemporaryDirectory() as work:
        for path, text in files.items():
            Path(work, path).write_text(text)
        run = subprocess.run(f"({command}) 2>&1", shell=True, cwd=work, stdout=subprocess.PIPE, text=True)
        log = run.stdout.replace(work, "/project").replace(sys.prefix, "/usr").replace(sys.base_prefix, "/usr")
    assert wanted in log, f"{name} printed: {log[-1000:]}"
    (FOLDER / f"{name}.log").write_text(f"{wanted}\n{log}")


random.seed(1)
record("pytest", "assert 41 == 42", "pytest -v --no-header -p no:cacheprovider", {
    "test_shop.py": steps("def test_NAME(): pass", "def test_NAME():\n    total = 41\n    assert total == 42", 10)})
record("unittest", "KeyError: 'currency'", "python3 -m unittest -v", {
    "test_shop.py": "import unittest\nclass Shop(unittest.TestCase):\n"
    + steps("    def test_NAME(self): pass", "    def test_NAME(self): {}['currency']", 4)})
record("cargo", "index out of bounds", "RUST_BACKTRACE=0 cargo test -- --nocapture --test-threads 1", {
    "Cargo.toml": '[package]\nname = "shop"\nedition = "2021"\n[lib]\npath = "lib.rs"\n',
    "lib.rs": steps("#[test] fn NAME() {}", "#[test] fn NAME() { let _ = vec![1][NUMBER]; }", 20)})
record("node", "Expected values to be strictly", "node --test-reporter=tap shop.js", {
    "shop.js": "const test = require('node:test'), assert = require('node:assert');\n"
    + steps("test('NAME', () => {});", "test('NAME', () => assert.strictEqual(41, 42));", 8)})
record("npm", "Cannot find module './theme'", "npm run --no-update-notifier build", {
    "package.json": '{"name": "shop", "scripts": {"build": "node a.js; node -e \\"require(\'./theme\')\\"; node a.js"}}',
    "a.js": steps(*["console.log('asset dist/NAME.js NUMBER bytes [emitted]')"] * 2, 2)})
record("tsc", "TS2322", "tsc --noEmit --noUnusedLocals --lib es5 shop.ts", {
    "shop.ts": "export {};\n" + steps("const NAME = NUMBER;", "export const NAME: string = NUMBER;", 8)})
record("gcc", "has no member named", "gcc -Wall -fsyntax-only shop.c", {
    "shop.c": "struct cart { int size; };\n"
    + steps("void NAME(void) { int error_NUMBER; }", "int NAME(struct cart c) { return c.total; }", 10)})
record("make", "No rule to make target", "make -k -n", {
    "Makefile": steps("all: NAME.o\nNAME.o:\n\tcc -Werror -O2 -c src/NAME.c -o NAME.o", "all: NAME.o", 2)})
record("java", "NumberFormatException", "java Shop.java", {
    "rows": steps("NUMBER", "12,5", 2),
    "Shop.java": """import java.nio.file.*; import java.util.logging.*;
class Shop { public static void main(String[] a) throws Exception {
  var log = Logger.getLogger("shop");
  for (var row : Files.readAllLines(Path.of("rows"))) try {
    int id = Integer.parseInt(row);
    if (id % 7 == 0) log.warning("error budget check skipped for order " + id); else log.info("stored order " + id);
  } catch (Exception e) { log.log(Level.INFO, "skipped a row", e); } } }"""})
record("perl", "got: '41'", "perl shop.t", {
    "shop.t": "use Test::More; $| = 1;\n" + steps("is(1, 1, 'NAME');", "is(41, 42, 'NAME');") + "done_testing;"})
EMPTY = hashlib.sha256().hexdigest()
record("sha256sum", ": FAILED", "cut -c67- sums | xargs touch; sha256sum -c sums", {
    "sums": steps(f"{EMPTY}  NAME.bin", f"{EMPTY[::-1]}  NAME.bin", 4)})
record("cp", "are the same file", "mkdir out; xargs touch < names; xargs cp -v -t out < names", {
    "names": steps("NAME.txt", "out/NAME.txt", 4)})
