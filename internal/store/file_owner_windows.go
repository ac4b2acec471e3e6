package store

import "os"

// inheritOwner does nothing, since a new file has the access rules of its folder.
func inheritOwner(*os.File, string) {}
