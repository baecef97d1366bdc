// Reads a heap snapshot or a trace with the code of Chrome's DevTools, and prints what its panels would show.
import { readFileSync } from "node:fs";

const bundle = new URL("../../node_modules/chrome-devtools-mcp/out/Default/gen/src/third_party/", import.meta.url);
const { DevTools } = await import(new URL("index.js", bundle).href);

// The nearest retainers of an object, from the root down, as pairs of a holder and its edge.
async function pathTo(snapshot, nodeIndex) {
  const path = [];
  for (let distance = Infinity; distance > 1; ) {
    const { items } = await snapshot.createRetainingEdgesProvider(nodeIndex).serializeItemsRange(0, 1000);
    const nearest = items.reduce((one, other) => (other.node.distance < one.node.distance ? other : one));
    path.unshift([nearest.node.name, nearest.name]);
    ({ nodeIndex, distance } = nearest.node);
  }
  return path;
}

async function readHeap(file, className) {
  const { HeapSnapshotProxy, HeapSnapshotModel } = DevTools.HeapSnapshotModel;
  const worker = new HeapSnapshotProxy.HeapSnapshotWorkerProxy(
    () => {},
    DevTools.Common.Console.Console.instance(),
    new URL("devtools-heap-snapshot-worker.js", bundle).href,
  );
  const snapshot = await new Promise((resolve, reject) => {
    const loader = worker.createLoader(1, resolve);
    loader
      .write(readFileSync(file, "utf8"))
      .then(() => loader.close())
      .catch(reject);
  });
  const groups = Object.values(await snapshot.aggregatesWithFilter(new HeapSnapshotModel.NodeFilter()));
  const wanted = groups.find((group) => group.name === className);
  const result = {
    bytes: (await snapshot.getStatistics()).total,
    classes: Object.fromEntries(groups.map(({ name, count, self, maxRet }) => [name, [count, self, maxRet]])),
    path: wanted && (await pathTo(snapshot, wanted.idxs[0])),
  };
  worker.dispose();
  return result;
}

function summarizeTrack({ name, entries, tree }) {
  const self = new Map();
  const counts = new Map();
  for (const nodes = [...(tree?.roots ?? [])]; nodes.length > 0; ) {
    const { entry, selfTime, children } = nodes.pop();
    self.set(entry.name, (self.get(entry.name) ?? 0) + selfTime);
    nodes.push(...children);
  }
  for (const entry of entries) counts.set(entry.name, (counts.get(entry.name) ?? 0) + 1);
  return { name, depth: tree?.maxDepth ?? 0, self: Object.fromEntries(self), counts: Object.fromEntries(counts) };
}

async function readTrace(file) {
  const model = DevTools.TraceEngine.TraceModel.Model.createWithAllHandlers();
  await model.parse(JSON.parse(readFileSync(file, "utf8")).traceEvents);
  const { processes } = model.parsedTrace().data.Renderer;
  return [...processes].flatMap(([pid, { threads }]) =>
    [...threads.values()].map((track) => ({ pid, ...summarizeTrack(track) })),
  );
}

const [file, className] = process.argv.slice(2);
console.log(JSON.stringify(await (file.endsWith(".heapsnapshot") ? readHeap(file, className) : readTrace(file))));
