// What `wgsl_bench` prints for the WGSL files named on stdin, but from Dawn.
//   node wgsl_dawn_verdicts.mjs FOLDER_OF_THE_WEBGPU_PACKAGE [time] < PATHS
import { readFileSync } from "node:fs";
import { resolve } from "node:path";

const [, , webgpu, mode] = process.argv;
const { create } = await import(resolve(webgpu, "index.js"));
const gpu = create(["backend=null"]);
const adapter = await gpu.requestAdapter();
const device = await adapter.requestDevice({ requiredFeatures: [...adapter.features] });
const paths = readFileSync(0, "utf8").split("\n").filter(Boolean);

// Dawn remembers the texts that it has seen, so each run gets its own.
let serial = 0;
function fastest(text) {
  const times = Array.from({ length: 5 }, () => {
    const code = `${text}\n// ${serial++}`;
    const start = performance.now();
    device.createShaderModule({ code });
    return performance.now() - start;
  });
  return Math.min(...times);
}

async function verdict(code) {
  device.pushErrorScope("validation");
  device.createShaderModule({ code });
  const error = await device.popErrorScope();
  const message = error?.message.split("\n").find((line) => line.includes("error:"));
  return `${error ? "refused" : "valid"}\t${message ?? ""}`;
}

if (mode === "time") {
  const times = paths.map((path) => fastest(readFileSync(path, "utf8"))).sort((a, b) => a - b);
  console.log(`parse and check: ${times[times.length >> 1].toFixed(3)} ms`);
  console.log(`an empty text: ${fastest("").toFixed(3)} ms`);
} else {
  for (const path of paths) console.log(`${path}\t${await verdict(readFileSync(path, "utf8"))}`);
}
process.exit(0);
