// Package learn writes a pack that allows the tools, resources and prompts which it has been shown.
//
// # Input
//
// Beside requests, listings and recordings, a file may hold a captured request, as {"request":
// "the body", "path": "/…"}, or one definition, alone or as {"tool": …}. The kinds may be
// mixed, except for recordings. No schema is guessed from a call's arguments. A tool whose
// definition differs between the two clients of [Learner.Ask] gets no pin.
//
// # Resources
//
//   - orders://{id}/status is declared as orders://*/status, and logs://app{?since} as
//     logs://app?*.
//   - repo://tree{/path*} is declared as repo://tree and repo://tree/*.
//   - A URI's password, or what a recording leaves out of one, becomes a star, with a warning.
//   - A view that a tool names in _meta, such as ui.resourceUri, is declared too.
//   - A URI with a ".." segment is left out, with a warning.
//
// # The draft of data-flow
//
//   - An argument that holds a link, by its name, its format or a recorded value, goes into
//     targets, also in a tool that only reads. So does one that holds an address.
//   - Text beside a target, or in a tool that acts and destroys nothing, goes into links.
//   - A tool that may destroy something, and has an id but no other target, gets the id in
//     targets, with "from: user".
//   - Any other tool whose annotations lack readOnlyHint gets after_untrusted.
//
// The list known gets the exact targets of recorded calls that no rule objected to, and no
// pattern. It leaves out links that may hold a secret, and arguments with over 500 values.
package learn
