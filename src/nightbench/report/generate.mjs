// Does what `allure generate` does, through the library of the Allure that nightbench installed.
// The argument is that Allure's command. Standard input, once the results are written, says where they are.
import { readFileSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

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

const { results, config, output } = JSON.parse(await text(process.stdin));
process.chdir(results);
const report = new AllureReport(await readConfig(results, config, { output }));
await report.start();
for (const name of readdirSync(".").sort()) {
  await report.readResult(new WholeFile(readFileSync(name), name));
}
await report.done();
