package wire

// ProposeToolCall reads one whole entry of a "tool_calls" list, which several
// vendors have. Their clients are used with each other's servers, so every shape
// of entry is read wherever the list stands.
func (a *Assembler) ProposeToolCall(entry Value) {
	a.FromWhole(entry, WriteToolCall)
	defer a.identifyFrom(len(a.proposed), entry)
	function := a.Get(entry, "function")
	a.ProposeFunction(function)

	custom := a.Get(entry, "custom")
	customName := a.Name(custom, "name")
	input := a.Get(custom, "input")
	if !IsBlank(customName, input) {
		a.Propose("", FreeFormCall(customName.Text(), ArgumentText(input)))
	}

	// A flat entry has a name and parameters, which may be null or left out.
	name := a.Name(entry, "name").Text()
	parameters := a.Get(entry, "parameters")
	hasNoInnerCall := !function.Present() && !custom.Present()
	isFlatWithoutParameters := name != "" && (parameters.Raw != "" || hasNoInnerCall)
	if parameters.Present() || isFlatWithoutParameters {
		a.ProposeJSON("", name, parameters)
	}
}

// identifyFrom gives an entry's id to the calls that were proposed for it, from an index on.
func (a *Assembler) identifyFrom(first int, entry Value) {
	for i := first; i < len(a.proposed); i++ {
		a.proposed[i].ID = At(entry, "id").Text()
	}
}

// ProposeFunction reads a whole {name, arguments}.
func (a *Assembler) ProposeFunction(function Value) {
	name := a.Name(function, "name")
	arguments := a.Get(function, "arguments")
	if !IsBlank(name, arguments) {
		a.ProposeJSON("", name.Text(), arguments)
	}
}

// HasDecodedArguments reports whether an entry of "tool_calls" is a function
// whose arguments are not in a string. That tells the vendors' lists apart.
func (a *Assembler) HasDecodedArguments(entry Value) bool {
	function := a.Get(entry, "function")
	return function.IsObject() && !a.Get(function, "arguments").IsString()
}
