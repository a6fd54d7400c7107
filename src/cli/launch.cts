#!/usr/bin/env node
// The `unflap` command. Compiling the program takes longer than a small render, so this runs the bundle
// with the code that V8 compiled during the build. Another Node.js version ignores that, and compiles.
// It is CommonJS because the ES module loader alone would take a third of the time.
import fs = require('node:fs');
import vm = require('node:vm');

const filename = `${__dirname}/cli/main.js`;
const script = new vm.Script(fs.readFileSync(filename, 'utf8'), {
  filename,
  cachedData: fs.readFileSync(`${__dirname}/cli/main.cache`),
});
script.runInThisContext()(require, filename);

export = script;
