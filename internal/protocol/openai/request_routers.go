package openai

import (
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
)

// addRouterFields adds what routers and smaller vendors put beside OpenAI's own fields.
func addRouterFields(fields map[string]wire.FieldReader) {
	// Proxies that pass a request on
	fields["body"] = wire.WrapperField
	fields["extra_body"] = wire.WrapperField
	// Alibaba
	fields["parameters"] = readSettings
	fields["enable_search"] = readAlibabaSwitch
	fields["enable_code_interpreter"] = readAlibabaSwitch
	// Azure
	fields["definition"] = readSettings
	fields["data_sources"] = readDataSources
	fields["agent_reference"] = readAgentReference
	// Groq
	fields["compound_custom"] = readCompoundTools
	// Mistral
	fields["input_files"] = readInputFiles
	// OCI
	fields["chatRequest"] = wire.WrapperField
	// OpenRouter
	fields["model"] = readModelSuffixes
	fields["models"] = readModelSuffixes
	fields["preset"] = readPreset
	fields["plugins"] = readPlugins
	// vLLM
	fields["chat_template_kwargs"] = readTemplateArguments
	// xAI
	fields["search_parameters"] = readSearchParameters
}

var alibabaSwitches = map[string]string{
	"enable_search":           wire.WebSearch,
	"enable_code_interpreter": tool.BuiltinPrefix + "code_interpreter",
}

// readAlibabaSwitch passes over a field that is not one of the switches.
func readAlibabaSwitch(r *wire.RequestReader, field wire.Field) {
	name := alibabaSwitches[strictjson.Fold(field.Key)]
	if name != "" && field.Present() && field.Raw != "false" {
		r.Offer(wire.PlaceAt(field.Path()), name)
	}
}

// readSettings reads an object that any JSON may have, so only the objects in a list count as tools.
func readSettings(r *wire.RequestReader, settings wire.Field) {
	at := settings.Path()
	for key, member := range settings.Members() {
		field := wire.Field{Value: member, Key: key, Body: settings.Value, BodyAt: at}
		readAlibabaSwitch(r, field)
		if !strictjson.SameKey(key, "tools") || !member.IsArray() {
			continue
		}
		for entry, place := range r.Entries(member, wire.PlaceAt(field.Path())) {
			if entry.IsObject() {
				place.Entry = entry.Raw
				r.ToolEntry(entry, place)
			}
		}
	}
}

func readTemplateArguments(r *wire.RequestReader, arguments wire.Field) {
	at := arguments.Path()
	r.ToolsOf(arguments.Value, at)
	const key = "enable_search"
	readAlibabaSwitch(r, wire.Field{Value: r.Get(arguments.Value, key), Key: key, Body: arguments.Value, BodyAt: at})
}

func readDataSources(r *wire.RequestReader, field wire.Field) { r.OfferBuiltinsBy("type", field) }

func readAgentReference(r *wire.RequestReader, field wire.Field) {
	r.OfferAgents(field.Value, field.Path())
}

func readCompoundTools(r *wire.RequestReader, field wire.Field) {
	names := r.Dig(field.Value, "tools", "enabled_tools")
	for name, place := range r.Entries(names, wire.PlaceAt(field.Path()+"/tools/enabled_tools")) {
		r.OfferPrefixed(place, tool.BuiltinPrefix, name)
	}
}

func readInputFiles(r *wire.RequestReader, field wire.Field) {
	if field.IsArray() && strings.Contains(field.Raw, `"`) {
		r.Offer(wire.PlaceAt(field.Path()), wire.StoredBatch)
	}
}

// readModelSuffixes reads the name of a model, or a list of them.
func readModelSuffixes(r *wire.RequestReader, field wire.Field) {
	for model := range r.Entries(field.Value, wire.Place{}) {
		name := model.Text()
		if strings.HasSuffix(name, ":online") || strings.Contains(name, ":online:") {
			r.Offer(wire.PlaceAt(field.Path()), wire.WebSearch)
		}
		if strings.Contains(name, "@preset/") {
			r.Offer(wire.PlaceAt(field.Path()), wire.StoredPrompt)
		}
	}
}

func readPreset(r *wire.RequestReader, field wire.Field) {
	if strings.HasPrefix(field.Text(), "@preset/") {
		r.Offer(wire.PlaceAt(field.Path()), wire.StoredPrompt)
	}
}

// readPlugins reads the one plugin that is a tool.
func readPlugins(r *wire.RequestReader, field wire.Field) {
	for plugin, place := range r.Entries(field.Value, wire.PlaceAt(field.Path())) {
		if r.Get(plugin, "id").Text() == "web" && r.Get(plugin, "enabled").Raw != "false" {
			r.Offer(place, wire.WebSearch)
		}
	}
}

func readSearchParameters(r *wire.RequestReader, field wire.Field) {
	if field.IsObject() && r.Get(field.Value, "mode").Text() != "off" {
		r.Offer(wire.PlaceAt(field.Path()), wire.WebSearch)
	}
}

// xSearchSteps are the names under which xAI reports the searches that it has
// run. They have the shape of calls to the caller's own tools.
var xSearchSteps = []string{"x_keyword_search", "x_semantic_search", "x_user_search", "x_thread_fetch"}

func searchAliases(name string) []string {
	if name == tool.BuiltinPrefix+"x_search" {
		return xSearchSteps
	}
	return nil
}
