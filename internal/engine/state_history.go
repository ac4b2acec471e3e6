package engine

import "toolgate.example/toolgate/internal/history"

func (s *state) history() history.Reader { return history.None{} }
