package dialect

// gemini reads what surrounds Gemini's tools; keyed.go reads the entries.
func (r *Reader) gemini(body value, at string, depth int) {
	r.storedTwin("cached_content", body, "cachedContent", "cached_content", at)
	r.wrappedTwin(body, "generateContentRequest", "generate_content_request", at, depth)
	r.wrappedTwin(body, "bidiGenerateContentSetup", "bidi_generate_content_setup", at, depth)
	r.wrapped(body, "request", at, depth)
	r.wrapped(body, "batch", at, depth)

	if config, key := r.either(body, "inputConfig", "input_config"); config.IsObject() {
		here := at + "/" + key
		r.storedTwin("batch", config, "fileName", "file_name", here)
		r.storedTwin("batch", config, "gcsSource", "gcs_source", here)
		r.storedTwin("batch", config, "bigquerySource", "bigquery_source", here)
		r.inlineBatch(r.get(config, "requests"), here+"/requests", depth)
	}
}

func (r *Reader) storedTwin(kind string, object value, camel, snake, at string) {
	if reference, key := r.either(object, camel, snake); reference.Present() {
		r.stored(kind, object, key, at)
	}
}

func (r *Reader) wrappedTwin(object value, camel, snake, at string, depth int) {
	if inner, key := r.either(object, camel, snake); inner.IsObject() {
		r.request(inner, at+"/"+key, depth+1)
	}
}
