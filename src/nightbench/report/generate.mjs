// Does what `allure generate` does, through the library of the Allure that nightbench installed.
// The argument is that Allure's command. Standard input says where the results go, and then names each file
// once it is written.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { setFlagsFromString } from "node:v8";

// Little runs often enough to repay optimising it, which took a third of the time.
setFlagsFromString("--no-opt");

const { resolve } = createRequire(process.argv[2]);
const load = (name) => import(pathToFileURL(resolve(`@allurereport/${name}`)));
// Loading is most of the time of a small report, so it is done while nightbench still draws.
const [{ AllureReport, readConfig }, { BufferResultFile }] = await Promise.all(
  ["core", "reader-api", "plugin-awesome"].map(load),
);

// Allure would open a stream for each file, which takes most of the time of a large report.
class WholeFile extends BufferResultFile {
  async asBuffer() {
    return this.buffer;
  }
  async asJson() {
    return JSON.parse(this.buffer.toString());
  }
}

const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const { results, config, output } = JSON.parse((await lines.next()).value);
process.chdir(results);
const report = new AllureReport(await readConfig(results, config, { output }));
await report.start();
for await (const name of lines) {
  await report.readResult(new WholeFile(readFileSync(name), name));
}
await report.done();
