package identity

// ShareKeys has i use the keys of other, if both follow one URL. Call it before i is in use.
func (i *Identifier) ShareKeys(other *Identifier) {
	if url := i.keysURL(); url != "" && url == other.keysURL() {
		i.jwt.Keys = other.jwt.Keys
	}
}

func (i *Identifier) keysURL() string {
	if i.jwt == nil {
		return ""
	}
	return i.jwt.Keys.url
}
