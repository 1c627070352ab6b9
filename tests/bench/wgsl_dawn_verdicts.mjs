// Dawn's verdict on each WGSL file named on stdin, in the form that `wgsl_bench verdicts` prints.
//   node wgsl_dawn_verdicts.mjs FOLDER_OF_THE_WEBGPU_PACKAGE < PATHS
import { readFileSync } from "node:fs";
import { resolve } from "node:path";

const { create } = await import(resolve(process.argv[2], "index.js"));
const gpu = create(["backend=null"]);
const adapter = await gpu.requestAdapter();
const device = await adapter.requestDevice({ requiredFeatures: [...adapter.features] });
const times = [];
for (const path of readFileSync(0, "utf8").split("\n").filter(Boolean)) {
  const code = readFileSync(path, "utf8");
  device.pushErrorScope("validation");
  const start = performance.now();
  device.createShaderModule({ code });
  times.push(performance.now() - start);
  const error = await device.popErrorScope();
  const message = error?.message.split("\n").find((line) => line.includes("error:"));
  console.log(`${path}\t${error ? "refused" : "valid"}\t${message ?? ""}`);
}
times.sort((a, b) => a - b);
console.error(`median ${times[times.length >> 1].toFixed(3)} ms`);
process.exit(0);
