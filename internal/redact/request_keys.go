package redact

import (
	"slices"
	"strings"
)

// These tables hold the keys of every API at once. A key that none lists is
// searched, so a new field of a vendor's is covered.
var (
	// envelopeKeys hold a whole request, or a list of them.
	envelopeKeys = setOf(`requests params request body batch inputConfig input_config generateContentRequest
		generate_content_request chatRequest session response`)
	preambleKeys = setOf(`system instructions systemInstruction system_instruction preamble preambleOverride
		tools functions toolConfig tool_config`)
	latestKeys = setOf(`message tool_results toolResults`)
	// requestIDKeys name, in the request itself, a model, a version or whom to bill.
	requestIDKeys = setOf(`model user safety_identifier prompt_cache_key anthropic_version anthropic_beta betas
		conversation container cachedContent cached_content project`)

	// setupKeys configure what the vendor runs or connects to, with the credentials for that.
	setupKeys = setOf(`tools mcp_servers mcpServers data_sources dataSources connectors resources environment
		agent auth webhook webhook_config webhookConfig`)
	// connectionKeys are, in a setup, what the vendor connects with and never shows the model.
	connectionKeys = setOf(`url server_url endpoint connection_string domain_secrets`)
	// schemaKeys are, in a setup, what the model reads of a tool.
	schemaKeys = setOf(`parameters input_schema inputSchema parametersJsonSchema parameters_json_schema parameter_definitions
		output_schema outputSchema response responseJsonSchema response_json_schema input_examples`)

	// dataKeys hold, in a turn, JSON of a tool's or a user's own.
	dataKeys = setOf(`arguments args input parameters json response data outputs action operation schema
		promptVariables sessionAttributes promptSessionAttributes documents variables tool_results toolResults`)
	// outputKeys hold, in an object that is a tool's result, the same or blocks of text and media.
	outputKeys = setOf(`content output result results`)
	// mediaBlockKeys mark a block of media in Bedrock, whose blocks have no type.
	mediaBlockKeys = setOf(`image document video audio`)

	// sealedKeys have a signature or a ciphertext as their value.
	sealedKeys = setOf(`signature thoughtSignature thought_signature encrypted_content encrypted_index encrypted_stdout
		redactedContent reasoning_opaque`)
	// base64Keys have a file as their value.
	base64Keys = setOf(`images image inputImage file_data b64_json bytesBase64Encoded imageBytes`)
	// linkKeys have the address of a file that the vendor fetches, or an object with it as "url".
	linkKeys = setOf(`image_url imageUrl file_url file_data fileUri file_uri video_url audio_url document_url images`)

	credentialEndings = strings.Fields(`key token secret password credentials headers authorization authentication auth authconfig assertion`)
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// isCredential reports whether a key of a request or a setup is named as credentials are.
func isCredential(key string) bool {
	if len(key) > maxStep {
		return false
	}
	key = strings.ReplaceAll(strings.ToLower(key), "_", "")
	return slices.ContainsFunc(credentialEndings, func(ending string) bool { return strings.HasSuffix(key, ending) })
}

func isIDKey(key string) bool {
	key = strings.TrimSuffix(key, "s")
	return key == "id" || key == "type" || strings.HasSuffix(key, "_id") || strings.HasSuffix(key, "Id")
}
