package dialect_test

import (
	"strings"
	"testing"
)

func TestOpenAIPlaces(t *testing.T) {
	expectRows(t, `
{"tools":[{"type":"function","function":{"name":"a"}},{"function":{"name":"b"}}]} => a@/tools/0 b@/tools/1
{"tools":[{"type":"custom","custom":{"name":"a"}}],"functions":[{"name":"b"}]} => a@/tools/0 b@/functions/0
{"web_search_options":{}} => builtin:web_search@/web_search_options
{"tools":[{"type":"function","name":"a","defer_loading":true},{"type":"custom","name":"b"}]} => a@/tools/0 b@/tools/1
{"tools":[{"type":"namespace","name":"n","tools":[{"type":"function","name":"a"}]}]} => a@/tools/0/tools/0
{"input":[{"type":"additional_tools","tools":[{"name":"a"}]},{"type":"tool_search_output","tools":[{"type":"shell"}]}]}
	=> a@/input/0/tools/0 builtin:shell@/input/1/tools/0
{"tools":[{"type":"mcp","server_label":"l","server_url":"u"},{"type":"mcp","connector_id":"c"},{"type":"mcp","tunnel_id":"t"}]}
	=> mcp:u@/tools/0 mcp:c@/tools/1 mcp:t@/tools/2
{"agent":{"tools":[{"name":"a"}]}} => a@/agent/tools/0
{"session":{"tools":[{"name":"a"}]}} => a@/session/tools/0
{"attachments":[{"tools":[{"type":"file_search"}]}]} => builtin:file_search@/attachments/0/tools/0
{"thread":{"messages":[{"attachments":[{"tools":[{"name":"a"}]}]}]}} => a@/thread/messages/0/attachments/0/tools/0
{"additional_messages":[{"attachments":[{"tools":[{"name":"a"}]}]}]} => a@/additional_messages/0/attachments/0/tools/0
{"items":[{"type":"additional_tools","tools":[{"name":"a"}]}]} => a@/items/0/tools/0
{"tool_choice":"none","tools":[{"name":"a"}]} => a@/tools/0`)
}

func TestAnthropicPlaces(t *testing.T) {
	expectRows(t, `
{"tools":[{"name":"a","input_schema":{}},{"type":"text_editor_20250728","name":"edit"}]} => a@/tools/0 builtin:text_editor@/tools/1
{"messages":[{"content":[{"type":"tool_addition","tool":{"type":"tool_definition","definition":{"name":"a"}}}]}]}
	=> a@/messages/0/content/0/tool/definition
{"messages":[{"content":[{"type":"compaction","tool_changes":[{"type":"tool_addition","tool":{"definition":{"name":"a"}}}]}]}]}
	=> a@/messages/0/content/0/tool_changes/0/tool/definition
{"system":[{"type":"tool_addition","tool":{"definition":{"name":"a"}}}]} => a@/system/0/tool/definition
{"tools":[{"type":"mcp_toolset","mcp_server_name":"s"}],"mcp_servers":[{"type":"url","name":"s","url":"u"}]} => mcp:u@/mcp_servers/0
{"requests":[{"params":{}},{"custom_id":"x","params":{"tools":[{"name":"a"}]}}]} => a@/requests/1/params/tools/0`)
}

func TestGeminiPlaces(t *testing.T) {
	expectRows(t, `
{"tools":[{"functionDeclarations":[{"name":"a"}]},{"function_declarations":[{"name":"b"}]}]}
	=> a@/tools/0/functionDeclarations/0 b@/tools/1/function_declarations/0
{"tools":{"function_declarations":{"name":"a"}}} => a@/tools/function_declarations
{"tools":[{"googleSearch":{},"url_context":{},"codeExecution":null,"newThing":{}}]}
	=> builtin:google_search@/tools/0 builtin:url_context@/tools/0 builtin:new_thing@/tools/0
{"tools":[{"mcpServers":[{"name":"s","streamableHttpTransport":{"url":"u"}}]}]} => mcp:u@/tools/0/mcpServers/0
{"tools":[{"mcp_servers":[{"streamable_http_transport":{"url":"u"}}]}]} => mcp:u@/tools/0/mcp_servers/0
{"tools":[{"type":"mcp_server","name":"s","url":"u"}]} => mcp:u@/tools/0
{"generateContentRequest":{"tools":[{"googleMaps":{}}]}} => builtin:google_maps@/generateContentRequest/tools/0
{"batch":{"inputConfig":{"requests":{"requests":[{"request":{"tools":[{"retrieval":{}}]}}]}}}}
	=> builtin:retrieval@/batch/inputConfig/requests/requests/0/request/tools/0`)
}

func TestBedrockPlaces(t *testing.T) {
	expectRows(t, `
{"toolConfig":{"tools":[{"toolSpec":{"name":"a"}},{"cachePoint":{"type":"default"}},{"systemTool":{"name":"nova_grounding"}}]}}
	=> a@/toolConfig/tools/0 builtin:nova_grounding@/toolConfig/tools/2
{"additionalModelRequestFields":{"tools":[{"type":"bash_20250124","name":"bash"}]}} => builtin:bash@/additionalModelRequestFields/tools/0
{"input":{"converse":{"toolConfig":{"tools":[{"toolSpec":{"name":"a"}}]}}}} => a@/input/converse/toolConfig/tools/0
{"input":{"invokeModel":{"body":"eyJ0b29scyI6W3sibmFtZSI6ImEifV19"}}} => a@/input/invokeModel/body/tools/0
{"input":{"invokeModel":{"body":"e30=!"}}} => malformed_body
{"input":{"invokeModel":{"body":"ew=="}}} => malformed_body`)
}

func TestStoredReferences(t *testing.T) {
	expectRows(t, `
{"cachedContent":"c"} => stored:cached_content@/cachedContent
{"cached_content":"c"} => stored:cached_content@/cached_content
{"prompt":{"id":"p"}} => stored:prompt@/prompt/id
{"assistant_id":"a"} => stored:assistant@/assistant_id
{"input_file_id":"f"} => stored:batch@/input_file_id
{"batch":{"input_config":{"file_name":"f"}}} => stored:batch@/batch/input_config/file_name
{"inputConfig":{"gcsSource":{}}} => stored:batch@/inputConfig/gcsSource
{"inputConfig":{"bigquerySource":{}}} => stored:batch@/inputConfig/bigquerySource
{"agent_id":"a"} => stored:agent@/agent_id
{"agent":"a"} => stored:agent@/agent
{"agent":{"type":"agent","id":"a"}} => stored:agent@/agent/id`)
	for path, want := range map[string]string{
		"/model/arn:aws:bedrock:us-east-1:1:prompt/P:1/converse":      "stored:prompt@",
		"/model/arn:aws:bedrock:us-east-1:1:prompt-router/R/converse": "",
		"/harnesses/invoke":                        "stored:agent@",
		"/flows/F/aliases/A":                       "stored:agent@",
		"/agents/A/agentAliases/B/sessions/C/text": "stored:agent@",
	} {
		if got := outcome(path, "{}"); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestRoutersExtras(t *testing.T) {
	expectRows(t, `
{"plugins":[{"id":"file-parser"},{"id":"web"},{"id":"web","enabled":false}]} => builtin:web_search@/plugins/1
{"model":"a/b:online"} => builtin:web_search@/model
{"models":["a","@preset/p"]} => stored:prompt@/models
{"search_parameters":{}} => builtin:web_search@/search_parameters
{"connectors":[{"id":"web-search"}]} => builtin:web-search@/connectors/0
{"data_sources":[{"type":"azure_search"}]} => builtin:azure_search@/data_sources/0
{"compound_custom":{"tools":{"enabled_tools":["visit_website"]}}} => builtin:visit_website@/compound_custom/tools/enabled_tools/0
{"extra_body":{},"extra_body":{"tools":[{"name":"a"}]}} => a@/extra_body/tools/0`)
}

func TestVendorTypes(t *testing.T) {
	for name, kinds := range map[string]string{
		"web_search":            "web_search web_search_2025_08_26 web_search_preview web_search_preview_2025_03_11 web_search_20260318",
		"computer_use":          "computer_use computer_use_preview",
		"computer":              "computer computer_20251124",
		"tool_search_tool_bm25": "tool_search_tool_bm25 tool_search_tool_bm25_20251119",
		"browser_toolset":       "browser_toolset_20260801",
		"openrouter:advisor":    "openrouter:advisor",
	} {
		for kind := range strings.FieldsSeq(kinds) {
			expect(t, "builtin:"+name+"@/tools/0", `{"tools":[{"type":"`+kind+`"}]}`)
		}
	}
}

func TestAnEntryWithTwoReadingsOffersBoth(t *testing.T) {
	expectRows(t, `
{"tools":[{"name":"a","function":{"name":"b"},"custom":{"name":"c"}}]} => a@/tools/0 b@/tools/0 c@/tools/0
{"tools":[{"name":"a","googleSearch":{},"toolSpec":{"name":"b"}}]} => a@/tools/0 builtin:google_search@/tools/0 b@/tools/0
{"tools":[{"type":"shell","name":"a","parameters":{}}]} => builtin:shell@/tools/0 a@/tools/0
{"tools":[{"type":"namespace","tools":[],"name":"a","input_schema":{}}]} => a@/tools/0
{"tools":[{"type":"mcp","server_url":"u","name":"a","parameters":{}}]} => mcp:u@/tools/0 a@/tools/0
{"tools":[{"type":"mcp","server_url":"u","connector_id":"c"}]} => mcp:u@/tools/0 mcp:c@/tools/0
{"messages":[{"role":"system","type":"mcp_list_tools","tools":[{"name":"a"}]}]} => a@/messages/0/tools/0
{"t\u006fols":[{"n\u0061me":"\u0061"}]} => a@/tools/0`)
	expect(t, "a@/1/tools/0", `[1,{"tools":[{"name":"a"}]}]`)
}

func TestEntriesWithNoReadableName(t *testing.T) {
	for entry := range strings.FieldsSeq(`{} null "a" [{"name":"a"}] {"name":1} {"name":""} {"type":"function"} {"function":"a"}
		{"type":1} {"type":"mcp","server_label":"l"} {"type":"namespace","name":"n"} {"toolSpec":{}}
		{"type":"function","cachePoint":{}}`) {
		expect(t, "@/tools/0", `{"tools":[`+entry+`]}`)
	}
	expect(t, "@/tools", `{"tools":"[{\"name\":\"a\"}]"}`)
}

func TestPlacesOfBedrocksAgents(t *testing.T) {
	expectRows(t, `
{"actionGroups":[{"actionGroupName":"g","functionSchema":{"functions":[{"name":"a"}]}},{"actionGroupName":"api","apiSchema":{"s3":{}}}]}
	=> a@/actionGroups/0/functionSchema/functions/0 api@/actionGroups/1
{"collaborators":[{"actionGroups":[{"parentActionGroupSignature":"ANTHROPIC.TextEditor"}],"tools":["no offer"]}]}
	=> builtin:text_editor@/collaborators/0/actionGroups/0
{"actionGroupName":"g","functionSchema":{"functions":[{"name":"a"}]}} => a@/functionSchema/functions/0
{"knowledgeBases":[{"knowledgeBaseId":"k"},{"title":"t"}],"collaboratorConfigurations":[{"agentAliasArn":"x"},{"collaboratorName":"c"}]}
	=> builtin:knowledge_base@/knowledgeBases/0 stored:agent@/collaboratorConfigurations/0/agentAliasArn
{"tools":[{"type":"inline_function","name":"a"},{"type":"agentcore_browser","name":"b"}]} => a@/tools/0 builtin:agentcore_browser@/tools/1
{"tools":[{"type":"remote_mcp","config":{"remoteMcp":{"url":"u"}}},{"type":"agentcore_gateway","config":{"agentCoreGateway":{"gatewayArn":"g"}}}]}
	=> mcp:u@/tools/0 mcp:g@/tools/1`)
	expect(t, "ambiguous_body", `{"actionGroupName":"a","actionGroupName":"a"}`)
}

func TestPlacesOfAgentsAndSessions(t *testing.T) {
	expectRows(t, `
{"session":{"delegation":{"responses":{"tools":[{"name":"a"}]}}}} => a@/session/delegation/responses/tools/0
{"target":{"agent":{"tools":[{"name":"a"}]}}} => a@/target/agent/tools/0
{"data_source":{"source":{"tools":["b"]},"sampling_params":{"tools":[{"name":"a"}]}}} => a@/data_source/sampling_params/tools/0
{"interaction":{"tools":[{"name":"a"}]}} => a@/interaction/tools/0
{"input":[{"type":"configuration_update","tools":{"add":[{"definition":{"name":"a"}},{"reference":{"name":"b"}}],"remove":[{"name":"c"}]}}]}
	=> a@/input/0/tools/add/0/definition
{"input":[{"type":"configuration_update","tools":{"replace":[{"definition":{"name":"a"}}]}}]} => a@/input/0/tools/replace/0/definition
{"input":[{"type":"tool_search_result","result":[{"name":"a"}]},{"type":"function_result","result":[{"name":"b"}]}]} => a@/input/0/result/0
{"workflow":{"id":"w"},"subagents":{"predefined_agents":[]}} => stored:agent@/workflow/id
{"multiagent":{"agents":["x"]},"base_agent":"y"} => stored:agent@/multiagent/agents stored:agent@/base_agent
{"agent":{"type":"agent_reference","name":"n"},"agent_reference":{"name":"n"}} => stored:agent@/agent stored:agent@/agent_reference
{"definition":{"tools":[{"name":"a"}]},"chat_template_kwargs":{"tools":[{"name":"b"}]}} => a@/definition/tools/0 b@/chat_template_kwargs/tools/0
{"parameters":{"tools":[{"name":"a"}],"enable_search":true,"agent":"x"},"enable_search":false}
	=> a@/parameters/tools/0 builtin:web_search@/parameters/enable_search
{"tools":[{"type":"mcp_toolset","mcp_server_name":"kept"}]} => stored:agent@/tools/0
{"parameters":{"enable_code_interpreter":true},"extra_body":{"enable_code_interpreter":true},"enable_code_interpreter":false}
	=> builtin:code_interpreter@/parameters/enable_code_interpreter builtin:code_interpreter@/extra_body/enable_code_interpreter

{"Parameters":{"Tools":"x"},"definition":{"tools":["hammer"],"TOOLS":[1,{"name":"a"}]}}
	=> a@/definition/TOOLS/1

{"chat_template_kwargs":{"enable_search":true}}
	=> builtin:web_search@/chat_template_kwargs/enable_search

{"model":"g","environment":{"type":"remote"}}
	=> builtin:environment@/environment

{"environment":{"type":"openai_hosted"},"agent":{"default_environment":{"type":"self_hosted"}}}
	=> builtin:environment@/agent/default_environment builtin:environment@/environment
{"environment":{"type":"none"},"Environment":{"Type":"test"},"default_environment":"production","tools":[{"name":"a"}]} => a@/tools/0
{"tools":[{"type":"mcp","transport":{"type":"http","server_url":"u"}}]} => mcp:u@/tools/0
{"mcp_servers":[{"name":"s","gateway_arn":"g"}]} => mcp:g@/mcp_servers/0`)
}
