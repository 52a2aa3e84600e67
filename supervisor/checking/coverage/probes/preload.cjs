// Turns on the coverage of Jest and Vitest, however deep in a script they are started.
//
// Node loads this into each process of a check, since NODE_OPTIONS names it. `request.json` beside it names the changed
// files. A runner's process leaves `runner-PID.json` there, and its report in the folder `report-PID`. In any other
// process this does nothing.
"use strict";

const fs = require("fs");
const path = require("path");

const RUNNERS = new Map(Object.entries({ jest, "jest.js": jest, vitest, "vitest.mjs": vitest }));
const REPORT_FOLDER = path.join(__dirname, `report-${process.pid}`);
const ASKS_FOR_COVERAGE = /^--(coverage|collect-?coverage)/i;
const VITEST_CONFIG = /^vite(st)?\.config\.[cm]?[jt]s$/;
// In a configuration's text, up to any key that stands directly within `coverage: { … }`.
const IN_COVERAGE_SETTINGS = /\bcoverage\s*:\s*\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*?\b/.source;

// Each runner gives the arguments to add. Or it gives an obstacle: "own" where the project measures by itself, so that
// its reports and thresholds must stay as they are, or the name of a package that is missing.

function jest(args, patterns) {
  const command = [...process.execArgv, process.argv[1], "--showConfig", ...args];
  const shown = require("child_process").execFileSync(process.execPath, command, { stdio: "pipe", maxBuffer: 1 << 26 });
  const settings = JSON.parse(shown.toString().slice(shown.toString().search(/^\{$/m))).globalConfig;
  if (settings.collectCoverage) return { obstacle: "own" };
  const added = ["--coverage", "--coverageReporters=json", `--coverageDirectory=${REPORT_FOLDER}`];
  added.push("--coverageThreshold={}");
  // Either way, a file that no test loads is in the report too.
  if (!settings.collectCoverageFrom?.length) added.push(...patterns.map((each) => `--collectCoverageFrom=${each}`));
  return { added };
}

function vitest(args, patterns) {
  const named = args.flatMap((arg, index) => {
    return arg === "-c" || arg === "--config" ? [args[index + 1]] : (arg.match(/^--config=(.+)/)?.slice(1) ?? []);
  });
  const files = named.length ? named : fs.readdirSync(".").filter((name) => VITEST_CONFIG.test(name));
  const config = files.map((name) => fs.readFileSync(name, "utf8")).join("\n").replace(/^\s*\/\/.*/gm, "");
  const sets = (setting) => new RegExp(IN_COVERAGE_SETTINGS + setting.source).test(config);
  if (sets(/enabled\s*:\s*true/)) return { obstacle: "own" };

  const providers = sets(/provider\s*:\s*["']istanbul/) ? ["istanbul", "v8"] : ["v8", "istanbul"];
  const provider = providers.find((name) => isInstalled(`@vitest/coverage-${name}`));
  if (!provider) return { obstacle: `@vitest/coverage-${providers[0]}` };
  const options = ["enabled", `provider=${provider}`, "reporter=json", `reportsDirectory=${REPORT_FOLDER}`];
  options.push("reportOnFailure", "thresholds=0");
  if (!sets(/include\s*:/)) options.push(...patterns.map((each) => `include=${each}`));
  return { added: options.map((option) => `--coverage.${option}`) };
}

function isInstalled(name) {
  const folders = [process.cwd(), path.dirname(fs.realpathSync(process.argv[1]))];
  try {
    return Boolean(require.resolve(`${name}/package.json`, { paths: folders }));
  } catch {
    return false;
  }
}

function instrument(runner) {
  const request = JSON.parse(fs.readFileSync(path.join(__dirname, "request.json"), "utf8"));
  // Its workers are measured its own way, and a runner that a test starts is none of our business.
  process.env.NODE_OPTIONS = (process.env.NODE_OPTIONS ?? "").replace(request.option, "");
  delete process.env.NODE_V8_COVERAGE;

  const args = process.argv.slice(2);
  let plan = { obstacle: "own" };
  try {
    if (!args.some((arg) => ASKS_FOR_COVERAGE.test(arg))) plan = runner(args, request.patterns);
  } catch {
    plan = {}; // Its configuration is broken, which it is about to say itself.
  }
  const note = { pid: process.pid, folder: process.cwd(), obstacle: plan.obstacle ?? "" };
  fs.writeFileSync(path.join(__dirname, `runner-${process.pid}.json`), JSON.stringify(note));

  const rest = process.argv.filter((arg) => !plan.added || arg !== "--no-coverage");
  const end = rest.includes("--") ? rest.indexOf("--") : rest.length;
  process.argv = [...rest.slice(0, end), ...(plan.added ?? []), ...rest.slice(end)];
}

const program = path.basename(process.argv[1] ?? "");
if (RUNNERS.has(program) && process.argv[1].includes("node_modules")) instrument(RUNNERS.get(program));
