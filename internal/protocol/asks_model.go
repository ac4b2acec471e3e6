package protocol

import (
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
)

// deepestEnvelope is how far below the top a wrapped request, such as one of a batch, is looked for.
const deepestEnvelope = 4

// The words here are in lower case, with no "_" or "-".
var (
	// modelMethods end paths that only a model's API has, under any prefix.
	modelMethods = wordSet(`completions embeddings moderations rerank transcriptions counttokens inputtokens
		generatecontent streamgeneratecontent embedcontent batchembedcontents batchgeneratecontent asyncbatchembedcontent
		rawpredict streamrawpredict predictlongrunning computetokens cachedcontents converse conversestream
		invokewithresponsestream retrieveandgenerate retrieveandgeneratestream submittooloutputs chatcompletions`)
	// vendorCollections are common words, which count right after an API's version.
	vendorCollections = wordSet(`messages responses chat complete embed generate classify summarize tokenize audio images videos
		files uploads batches threads assistants conversations realtime vectorstores finetuning evals containers
		interactions agents skills models ocr fim edits`)
	ollamaMethods = wordSet(`chat generate embed`)

	// promptKeys show a request to a model by themselves.
	promptKeys = wordSet(`prompt systeminstruction systemprompt chathistory previousresponseid assistantid tooloutputs
		toolresults chatrequest anthropicversion inputtext toolconfig generationconfig inferenceconfig textgenerationconfig
		textprompts maxtokens maxoutputtokens maxcompletiontokens foundationmodel promptvariables`)
	// textKeys do so beside a model's name.
	textKeys = wordSet(`input inputs instructions instruction system message messages contents content text texts
		query documents preamble conversation instances parameters stream temperature tools`)
	// turnListKeys do so if they hold turns.
	turnListKeys = wordSet(`messages contents input inputs items history events additionalmessages`)
	envelopeKeys = wordSet(`requests request params body batch inputconfig generatecontentrequest session response thread input instances`)
	turnRoles    = wordSet(`user assistant system developer tool function model human ai chatbot`)

	separators = strings.NewReplacer("_", "", "-", "")
)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

func plainWord(word string) string { return separators.Replace(strictjson.Fold(word)) }

// AsksModel reports whether a request's path, headers or body show that it goes to
// a model. Every other JSON or form is some application's, and is not to be edited.
func AsksModel(request *Request, source *Source) bool {
	if isForToolServer(request) {
		return false
	}
	if source.Path == "" { // the way in did not say, so it may be a vendor's
		return true
	}
	hasVendorHeader := len(source.Header["Anthropic-Version"])+len(source.Header["Openai-Beta"]) > 0
	return len(request.Tools) > 0 || hasVendorHeader || isModelPath(source.Path) || isModelPath(source.NormalPath) || hasPrompt(request.Body, 0)
}

func isModelPath(path string) bool {
	segments := strings.FieldsFunc(plainWord(path), func(c rune) bool { return c == '/' || c == ':' })
	for i, segment := range segments {
		isLast := i == len(segments)-1
		if isLast && modelMethods[segment] {
			return true
		}
		if isLast {
			break
		}
		next := segments[i+1]
		isVersion := segment == "v1" || segment == "v2" || segment == "openai" || strings.HasPrefix(segment, "v1beta") || segment == "v1alpha"
		isOllama := segment == "api" && ollamaMethods[next] && i+2 == len(segments)
		isHosted := (segment == "model" || segment == "models" || segment == "endpoints") && isInvocation(segments[len(segments)-1])
		// An application may have /api/v1/images or /api/v1/files of its own.
		isOwnAPI := i > 0 && segments[i-1] == "api" && segment != "openai" && next != "messages" && next != "responses"
		if (isVersion && vendorCollections[next] && !isOwnAPI) || isOllama || isHosted {
			return true
		}
	}
	return false
}

func isInvocation(segment string) bool {
	return strings.HasPrefix(segment, "invo") || strings.HasSuffix(segment, "predict")
}

// hasPrompt reports whether a body, or a request that it wraps, has the shape of a request to a model.
func hasPrompt(body strictjson.Value, depth int) bool {
	for _, object := range body.Objects() {
		if isPrompt(object, depth) {
			return true
		}
	}
	return false
}

func isPrompt(object strictjson.Value, depth int) bool {
	hasModel := false
	hasInput := false
	hasSetting := false
	hasText := false
	for key, member := range object.Members() {
		word := plainWord(key)
		switch {
		case !member.Present():
			continue
		case promptKeys[word], turnListKeys[word] && hasTurn(member):
			return true
		case envelopeKeys[word] && depth < deepestEnvelope && hasPrompt(member, depth+1):
			return true
		}
		hasModel = hasModel || word == "model" || word == "modelid" || word == "agent"
		hasInput = hasInput || word == "input" || word == "inputs" || word == "message" || word == "messages"
		hasSetting = hasSetting || slices.Contains(settingKeys, word)
		hasText = hasText || textKeys[word]
	}
	return (hasModel && hasText) || (hasInput && hasSetting)
}

// settingKeys show a request to a model beside an input, where the path names the model.
var settingKeys = strings.Fields(`instructions system preamble conversation stream temperature parameters tools`)

// hasTurn reports whether a list has a turn of a conversation, in any API.
func hasTurn(list strictjson.Value) bool {
	for _, item := range list.Objects() {
		hasRole := false
		hasContent := false
		for key, member := range item.Members() {
			word := plainWord(key)
			if word == "parts" || word == "callid" || word == "toolcalls" || (word == "content" && member.IsArray()) {
				return true
			}
			hasRole = hasRole || (word == "role" && turnRoles[plainWord(member.Text())])
			hasContent = hasContent || word == "content" || word == "message" || word == "text"
		}
		if hasRole && hasContent {
			return true
		}
	}
	return false
}
