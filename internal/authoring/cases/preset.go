package cases

import "toolgate.example/toolgate/internal/preset"

// FindPreset loads a preset with its own cases, which are built in too.
func FindPreset(path string) ([]*Suite, error) {
	suite, err := loadSuite(path, []string{preset.Beside(path, "pack_test.yaml")})
	if err != nil {
		return nil, err
	}
	return []*Suite{suite}, nil
}
