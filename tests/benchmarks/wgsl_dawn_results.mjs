// Runs each WGSL file named on stdin through wgsl_results and through Dawn, and compares the buffers.
//   node wgsl_dawn_results.mjs FOLDER_OF_THE_WEBGPU_PACKAGE WGSL_RESULTS SEED < PATHS
// Prints a line for each entry point: identical, close, different, idle (it wrote nothing) or not run.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const [, , webgpu, ours, seed] = process.argv;
// With made-up strides, two workgroups may write the same element. On one thread lavapipe runs them
// in order, for Dawn and for wgsl_results alike.
process.env.LP_NUM_THREADS = "1";
const { create, globals } = await import(resolve(webgpu, "index.js"));
// WGSL lets an index out of bounds be clamped or read zero. With the toggle off, Dawn clamps too.
const gpu = create(["backend=vulkan", "disable-dawn-features=vulkan_use_buffer_robust_access_2"]);
const adapter = await gpu.requestAdapter();
const requiredLimits = {};
for (const name in adapter.limits) {
  if (/^max(Compute|StorageBuffersPer)/.test(name)) requiredLimits[name] = adapter.limits[name];
}
const device = await adapter.requestDevice({ requiredFeatures: [...adapter.features], requiredLimits });
const { STORAGE, UNIFORM, COPY_SRC, COPY_DST, MAP_READ } = globals.GPUBufferUsage;

function half(bits) {
  const exponent = (bits >> 10) & 31;
  const fraction = bits & 1023;
  const finite = exponent ? (1024 + fraction) * 2 ** (exponent - 25) : fraction * 2 ** -24;
  return (bits >> 15 ? -1 : 1) * (exponent < 31 ? finite : fraction ? NaN : Infinity);
}

// Floats may be rounded in another order.
const FLOATS = {
  f32: { tolerance: 1e-4, width: 4, read: (bytes, at) => bytes.readFloatLE(at) },
  f16: { tolerance: 4e-3, width: 2, read: (bytes, at) => half(bytes.readUInt16LE(at)) },
};

function close(a, b, scalar) {
  const float = FLOATS[scalar];
  for (let at = 0; float && at < a.length; at += float.width) {
    const [x, y] = [float.read(a, at), float.read(b, at)];
    if (!Object.is(x, y) && !(Math.abs(x - y) <= float.tolerance * (1 + Math.abs(y)))) return false;
  }
  return float !== undefined;
}

async function compare(module, run, folder) {
  const { entryPoint, constants } = run;
  const compute = { module, entryPoint, constants };
  const pipeline = await device.createComputePipelineAsync({ layout: "auto", compute });
  const buffers = run.bindings.map((binding) => {
    const before = readFileSync(join(folder, `${binding.file}.before`));
    const size = before.length;
    const buffer = device.createBuffer({ size, usage: STORAGE | UNIFORM | COPY_SRC | COPY_DST });
    device.queue.writeBuffer(buffer, 0, before);
    const copy = device.createBuffer({ size, usage: COPY_DST | MAP_READ });
    return { ...binding, before, buffer, copy, resource: { buffer } };
  });
  device.pushErrorScope("validation");
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  for (const group of new Set(buffers.map((b) => b.group))) {
    const entries = buffers.filter((b) => b.group === group);
    const layout = pipeline.getBindGroupLayout(group);
    pass.setBindGroup(group, device.createBindGroup({ layout, entries }));
  }
  pass.dispatchWorkgroups(run.groups);
  pass.end();
  for (const b of buffers) encoder.copyBufferToBuffer(b.buffer, 0, b.copy, 0, b.before.length);
  device.queue.submit([encoder.finish()]);
  const error = await device.popErrorScope();
  if (error) throw error;
  const found = new Set();
  for (const { file, scalar, before, buffer, copy } of buffers) {
    await copy.mapAsync(globals.GPUMapMode.READ);
    const theirs = Buffer.from(copy.getMappedRange());
    const after = readFileSync(join(folder, `${file}.after`));
    if (!after.equals(theirs)) found.add(close(after, theirs, scalar) ? "close" : "different");
    found.add(after.equals(before) ? "idle" : "identical");
    buffer.destroy();
    copy.destroy();
  }
  return ["different", "close", "identical"].find((verdict) => found.has(verdict)) ?? "idle";
}

const notRun = (why) => `not run\t${why.split("\n")[0]}`;
for (const path of readFileSync(0, "utf8").split("\n").filter(Boolean)) {
  const folder = mkdtempSync(join(tmpdir(), "wgsl-results-"));
  const result = spawnSync(ours, [path, folder, seed], { encoding: "utf8", timeout: 120000 });
  if (result.status !== 0) console.log(`${path}\t\t${notRun(result.stderr || result.signal)}`);
  const module = device.createShaderModule({ code: readFileSync(path, "utf8") });
  for (const run of result.stdout.split("\n").filter(Boolean).map(JSON.parse)) {
    const verdict = await compare(module, run, folder).catch((error) => notRun(error.message));
    console.log(`${path}\t${run.entryPoint}\t${verdict}`);
  }
  rmSync(folder, { recursive: true });
}
process.exit(0);
