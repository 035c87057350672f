// Makes node:test, Jest and Vitest report each test to Garnish. plugged.py describes the log.
// Every Node that a gate starts loads a copy of this file.
"use strict";
const fs = require("fs");
const Module = require("module");
const path = require("path");

const RUN = path.basename(path.dirname(__dirname));
const { writeSync } = fs; // Tests may replace it.
const isOutermost = () => (process.env.GARNISH_RUN || RUN) === RUN;
const entry = real(process.argv[1] || "");

function real(file) {
  try {
    return fs.realpathSync(file);
  } catch {
    return file;
  }
}

// From now on, runners that the tests start neither report nor pick.
function claim(runner) {
  const name = `${runner}-${process.pid}-${Math.random().toString(36).slice(2)}.jsonl`;
  const descriptor = fs.openSync(path.join(__dirname, name), "a");
  const write = (...row) => writeSync(descriptor, JSON.stringify(row) + "\n");
  process.env.GARNISH_RUN = "nested";
  return {
    case(file, titles, outcome, message) {
      const text = String(message || "").trim().slice(0, 400);
      write([file, ...titles].join(" > "), outcome, text, file);
    },
    close(stopped, picked) {
      write(Boolean(stopped), Boolean(picked));
    },
  };
}

// Null for all of them. Coverage needs all, and shards would be dealt out differently.
function filesToPick(needsAll) {
  if (needsAll || process.env.NODE_V8_COVERAGE || process.env.NYC_CONFIG) return null;
  const only = JSON.parse(fs.readFileSync(path.join(__dirname, "only.json"), "utf8"));
  return only && new Set(only);
}

// `node --test` starts a process for each file. One more --test-reporter would displace the
// default one, so this listens to the stream that feeds the reporters.
function watchNodeTest(isChild) {
  const { Readable } = require("stream");
  let log = isChild ? claim("node") : null;
  const only = isChild ? filesToPick(false) : null;
  if (only && !only.has(entry)) {
    log.close(false, true);
    process.exit(0);
  }
  const titles = [];
  let stream, hasEnded, hasCases, hasFailed, crash;

  function note(type, data) {
    if (type === "test:start") titles.splice(data.nesting, Infinity, data.name);
    if (type === "test:plan" && data.nesting === 0) hasEnded = true;
    if (type !== "test:pass" && type !== "test:fail") return;
    const { error, type: kind } = data.details || {};
    const isSetAside = [data.skip, data.todo].some((mark) => mark !== undefined && mark !== false);
    const outcome = isSetAside ? "skipped" : error ? "failed" : "passed";
    const onlySumsUp = error ? error.failureType === "subtestsFailed" : !isSetAside;
    if (kind === "suite" && onlySumsUp) return;
    hasCases = true;
    hasFailed = hasFailed || outcome === "failed";
    const file = isChild ? entry : real(data.file || entry);
    log.case(file, [...titles.slice(0, data.nesting), data.name], outcome, error && error.message);
  }

  Readable.prototype.emit = function emit(type, data) {
    if (!stream && String(type).startsWith("test:") && this.constructor.name === "TestsStream") {
      stream = this;
      log = log || claim("node");
    }
    if (this === stream) note(type, data);
    return Object.getPrototypeOf(Readable.prototype).emit.apply(this, arguments);
  };
  process.on("uncaughtExceptionMonitor", (error) => (crash = error));
  process.on("beforeExit", () => (hasEnded = true));
  process.on("exit", (code) => {
    if (!log) return;
    const hasCrashed = (code || process.exitCode) && !hasFailed;
    if (hasCrashed) log.case(entry, [], hasCases ? "failed" : "unloaded", crash && crash.message);
    // A file that only asserts is one test, as it is for Node.
    else if (hasEnded && !stream) log.case(entry, [], "passed");
    log.close(!hasEnded && (hasCases || !hasCrashed), only);
  });
}

function reportingJest(core) {
  async function runCLI(argv, projects) {
    if (!isOutermost() || argv.listTests || argv.showConfig || argv.clearCache) {
      return core.runCLI(argv, projects);
    }
    const log = claim("jest");
    const { getTestPaths } = core.SearchSource.prototype;
    let only = filesToPick(argv.shard);
    core.SearchSource.prototype.getTestPaths = async function (config, ...rest) {
      const found = await getTestPaths.call(this, config, ...rest);
      if (config.collectCoverage) only = null;
      return only ? { ...found, tests: found.tests.filter((t) => only.has(real(t.path))) } : found;
    };
    const ran = await core.runCLI(only ? { ...argv, passWithNoTests: true } : argv, projects);
    const { testResults, numTotalTestSuites, wasInterrupted } = ran.results;
    for (const { testFilePath, testExecError, testResults: tests } of testResults) {
      const file = real(testFilePath);
      if (testExecError) {
        log.case(file, [], tests.length ? "failed" : "unloaded", testExecError.message);
      }
      for (const { ancestorTitles, title, status, failureMessages } of tests) {
        const outcome = status === "passed" || status === "failed" ? status : "skipped";
        log.case(file, [...ancestorTitles, title], outcome, (failureMessages || [])[0]);
      }
    }
    log.close(wasInterrupted || testResults.length < numTotalTestSuites, only);
    return ran;
  }
  return { ...core, __esModule: true, runCLI };
}

// Both ways to name a reporter on the command line would displace the project's own.
function watchJest() {
  const load = Module._load;
  Module._load = function (request) {
    const loaded = load.apply(this, arguments);
    if (request !== "@jest/core" || !loaded.runCLI || !loaded.SearchSource) return loaded;
    return reportingJest(loaded);
  };
}

// Returns whether the task was left unfinished.
function logVitestTask(log, file, task, titles) {
  const { state = task.mode, errors = [] } = task.result || {};
  const message = errors[0] && errors[0].message;
  if (task.tasks) {
    const outcome = titles.length || task.tasks.length ? "failed" : "unloaded";
    if (state === "fail" && errors.length) log.case(file, titles, outcome, message);
    const inner = task.tasks.map((each) => logVitestTask(log, file, each, [...titles, each.name]));
    return inner.includes(true) || state === "run" || state === "queued";
  }
  const passed = task.fails ? "skipped" : "passed";
  const outcome = { pass: passed, fail: "failed", skip: "skipped", todo: "skipped" }[state];
  if (outcome) log.case(file, titles, outcome, message);
  return !outcome;
}

function patchVitest({ prototype }) {
  const { start, runFiles } = prototype;
  prototype.start = async function (...filters) {
    if (!isOutermost() || this.mode === "benchmark") return start.apply(this, filters);
    const log = claim("vitest");
    const only = filesToPick(this.config.coverage.enabled || this.config.shard);
    let planned = 0;
    let hasEnded = true;
    this.runFiles = async (all, ...rest) => {
      const files = only ? all.filter((each) => only.has(real(each.moduleId || each[1]))) : all;
      planned = files.length;
      if (only && !planned) return { testModules: [], unhandledErrors: [] };
      hasEnded = false;
      const result = await runFiles.call(this, files, ...rest);
      hasEnded = !this.isCancelling;
      return result;
    };
    try {
      return await start.apply(this, filters);
    } finally {
      const files = this.state.getFiles();
      const unfinished = files.map((file) => logVitestTask(log, real(file.filepath), file, []));
      log.close(!hasEnded || files.length < planned || unfinished.includes(true), only);
    }
  };
}

// Vitest exports its main class only from a chunk, which is patched before the program starts.
function watchVitest() {
  const { pathToFileURL } = require("url");
  const { runMain } = Module;
  async function patch() {
    const chunks = path.join(path.dirname(entry), "dist", "chunks");
    for (const name of fs.readdirSync(chunks).filter((name) => /^cli-api\..*js$/.test(name))) {
      const exported = Object.values(await import(pathToFileURL(path.join(chunks, name))));
      exported.filter((each) => each && each.name === "Vitest").forEach(patchVitest);
    }
  }
  Module.runMain = (...args) => {
    const run = () => runMain(...args);
    patch().then(run, run); // A version that is laid out differently runs with no report.
  };
}

if (isOutermost() && require("worker_threads").isMainThread) {
  const flags = process.execArgv.join(" ");
  if (process.env.NODE_TEST_CONTEXT) watchNodeTest(true);
  else if (entry.endsWith("/vitest/vitest.mjs")) watchVitest();
  else if (/node_modules\/(jest|jest-cli|react-scripts|@craco)\//.test(entry)) watchJest();
  else if (process.execArgv.includes("--test")) {
    if (/test-isolation[= ]none/.test(flags)) watchNodeTest(false);
  } else if (!entry.includes("/node_modules/")) watchNodeTest(false);
}
