// Prints each body as JSON.parse reads it, or null. A body is a line of base64 in quotes.
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  let tree = null;
  try {
    tree = JSON.parse(new TextDecoder().decode(Buffer.from(JSON.parse(line), "base64")));
  } catch {
    // A server would refuse it.
  }
  console.log(JSON.stringify(tree));
});
