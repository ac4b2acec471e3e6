//go:build !linux

package main

// hideEnvironment does nothing: only Linux lets a process hide from its own user.
func hideEnvironment() {}
