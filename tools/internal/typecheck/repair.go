package typecheck

import "context"

func (g *gate) repair(_ context.Context, s *state, _ []string) (*state, error) { return s, nil }
