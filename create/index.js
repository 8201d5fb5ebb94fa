#!/usr/bin/env node
// create-edge-orders. Plain JavaScript, because Node runs no TypeScript from node_modules.
import "../scripts/require-node.js";

// Only now, since an old Node would fail to load the rest before it could be told why.
await import("./main.js");
