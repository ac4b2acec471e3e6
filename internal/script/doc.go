// Package script finds the calls to tools in a JavaScript module, and never runs it.
//
// It walks the syntax with values that are constants or unknown, through every
// branch and every function. Where it meets an assignment, or an object that
// leaves its sight, it notes that fact about the declaration or the literal,
// and walks again. Only a walk that learns nothing new is believed, so the
// order in which the script would really run does not matter.
//
// A script is read as a module in strict mode, as Codex runs it. Every written
// call counts: in either branch, dead code, a callback, a default value, a
// getter or a class. Tools are named as the script spells them.
//
// # What is worked out
//
//   - Literals, variables that are never reassigned, templates, +, String.raw and JSON.stringify.
//   - Objects and arrays, with spread, shorthand and destructuring.
//   - ?:, ||, && and ??. Each possible value makes a call of its own.
//   - for…of, for…in, counted for, map, flatMap, forEach and filter, also with
//     Promise.all and Object.entries, keys or values.
//   - join, slice and concat on arrays; trim, split, and replace of fixed text on strings.
//   - The script's own functions.
//
// Any other value is unknown. So is an object or array that is changed anywhere
// or handed to code that is not followed, and an object with a getter, a method,
// toJSON, __proto__, an unknown key or an unknown spread.
//
// # What is refused
//
// Whatever could reach tools by another way:
//
//   - Any use of tools but a call by a known name. The word in a string, a
//     comment, a property's name or a local variable is ordinary.
//   - Globals other than JavaScript's plain ones and Codex's helpers: globalThis,
//     eval, Function, Reflect, Proxy, require.
//   - Reflection and changes to built-ins: .constructor, .prototype, .__proto__,
//     Object.defineProperty, an assignment to JSON.stringify.
//   - import, export, with, arguments, this outside a class, an escape in a name.
//   - Calling, changing or passing on x[key], where the key is unknown and may be
//     no number, since it could be "constructor". Printing it, counting with it,
//     ??=, and methods such as trim and push pass.
//
// # Testing against Node
//
// This runs random scripts in Node, and fails if Node makes a call that was not
// seen in a script that was not refused:
//
//	go test ./internal/script -run Node -scripts 10000 -seed 2
package script
