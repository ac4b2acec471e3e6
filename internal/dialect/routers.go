package dialect

import (
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
)

const webSearch = BuiltinPrefix + "web_search"

var alibabaSwitches = map[string]string{"enable_search": webSearch, "enable_code_interpreter": BuiltinPrefix + "code_interpreter"}

// routers reads what routers and smaller vendors add outside "tools". These
// keys are common words in other JSON too, so a repeated or recased one is not
// refused: each is read, which covers whichever the server takes.
func (r *Reader) routers(body value, at string, depth int) {
	for name, member := range body.Members() {
		if !member.Present() || r.fault != nil {
			continue
		}
		switch key := strictjson.Fold(name); key {
		case "extra_body", "body", "setup", "target", "interaction":
			r.request(member, at+"/"+name, depth+1)
		case "chat_template_kwargs": // vLLM
			r.toolsOf(member, at+"/"+name)
			r.extra("enable_search", r.get(member, "enable_search"), at+"/"+name+"/enable_search")
		case "definition", "parameters": // Azure's agents, Alibaba
			r.settings(member, at+"/"+name)
		case "delegation":
			r.wrapped(member, "responses", at+"/"+name, depth)
		case "data_source":
			r.wrapped(member, "sampling_params", at+"/"+name, depth)
		case "workflow", "multiagent", "subagents", "base_agent", "agent_reference":
			r.otherAgents(key, member, at+"/"+name)
		case "environment", "default_environment":
			r.environment(member, at+"/"+name)
		case "actiongroups", "knowledgebases", "collaborators", "collaboratorconfigurations":
			r.inlineAgent(key, member, at+"/"+name)
		case "actiongroupname": // one that is added to a stored agent
			if r.get(body, "actionGroupName").IsString() { // refuses a repeat, so the body is read once
				r.actionGroup(body, at)
			}
		case "items":
			r.conversation(member, at, name)
		case "model", "models":
			r.modelSuffixes(member, at, name)
		case "preset", "input_files", "plugins", "search_parameters", "enable_search", "enable_code_interpreter",
			"connectors", "data_sources", "compound_custom":
			r.extra(key, member, at+"/"+name)
		}
	}
}

// settings reads an object that any JSON may have, so only a list's objects count as tools.
func (r *Reader) settings(object value, at string) {
	for name, member := range object.Members() {
		switch key := strictjson.Fold(name); {
		case key == "tools" && member.IsArray():
			r.eachEntry(member, Tool{List: at + "/" + name}, func(entry value, place Tool) {
				place.Entry = entry.Raw
				if entry.IsObject() {
					r.tool(entry, place, 0)
				}
			})
		case alibabaSwitches[key] != "":
			r.extra(key, member, at+"/"+name)
		}
	}
}

// environment finds a machine on which OpenAI's or Gemini's agent has a shell.
func (r *Reader) environment(object value, at string) {
	for key, member := range object.Members() {
		if kind := member.Text(); strictjson.SameKey(key, "type") && (kind == "openai_hosted" || kind == "self_hosted" || kind == "remote") {
			r.implied(BuiltinPrefix+"environment", at)
		}
	}
}

// otherAgents finds agents that the vendor keeps, and whose tools the request gains.
func (r *Reader) otherAgents(key string, member value, at string) {
	if inner := map[string]string{"workflow": "id", "multiagent": "agents", "subagents": "predefined_agents"}[key]; inner != "" {
		member = r.get(member, inner)
		at = at + "/" + inner
	}
	if member.Present() && strings.Trim(member.Raw, "[]\" \t\r\n") != "" {
		r.implied(StoredPrefix+"agent", at)
	}
}

func (r *Reader) modelSuffixes(models value, at, key string) {
	r.eachEntry(models, Tool{}, func(model value, _ Tool) {
		name := model.Text()
		if strings.HasSuffix(name, ":online") || strings.Contains(name, ":online:") {
			r.implied(webSearch, at+"/"+key)
		}
		if strings.Contains(name, "@preset/") {
			r.implied(StoredPrefix+"prompt", at+"/"+key)
		}
	})
}

func (r *Reader) extra(key string, member value, at string) {
	list := Tool{List: at, Index: -1}
	switch key {
	case "preset": // OpenRouter
		if strings.HasPrefix(member.Text(), "@preset/") {
			r.implied(StoredPrefix+"prompt", at)
		}
	case "plugins": // OpenRouter; its other plugins are not tools
		r.eachEntry(member, list, func(plugin value, place Tool) {
			if r.get(plugin, "id").Text() == "web" && r.get(plugin, "enabled").Raw != "false" {
				r.implied(webSearch, place.Path())
			}
		})
	case "input_files": // Mistral
		if strings.Contains(member.Raw, `"`) && member.IsArray() {
			r.implied(StoredPrefix+"batch", at)
		}
	case "search_parameters": // xAI
		if member.IsObject() && r.get(member, "mode").Text() != "off" {
			r.implied(webSearch, at)
		}
	case "enable_search", "enable_code_interpreter":
		if member.Present() && member.Raw != "false" {
			r.implied(alibabaSwitches[key], at)
		}
	case "connectors": // Cohere v1
		r.builtinsBy("id", member, list)
	case "data_sources": // Azure
		r.builtinsBy("type", member, list)
	case "compound_custom": // Groq
		list.List += "/tools/enabled_tools"
		r.eachEntry(r.get(r.get(member, "tools"), "enabled_tools"), list, func(name value, place Tool) {
			r.named(place, BuiltinPrefix, name)
		})
	}
}

func (r *Reader) builtinsBy(key string, entries value, list Tool) {
	r.eachEntry(entries, list, func(entry value, place Tool) {
		if name := r.get(entry, key); name.Present() {
			r.named(place, BuiltinPrefix, name)
		}
	})
}
