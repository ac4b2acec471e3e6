package history

import "slices"

// maxStory is the most rows of a story. An agent that polls for an approval adds one each time.
const maxStory = 5000

// story follows links from id, in both directions. find returns at least the
// rows that have one of the ids, and may leave out those it has returned before.
func story(id string, maySee Guard, find func(ids []string) ([]Row, error)) ([]Row, error) {
	var told, others []Row
	known := map[string]bool{id: true}
	isKnown := func(id string) bool { return known[id] }
	for fresh := []string{id}; len(fresh) > 0; {
		found, err := find(fresh)
		if err != nil {
			return nil, err
		}
		candidates := slices.Concat(others, found)
		others = nil
		fresh = nil
		for _, row := range candidates {
			ids := row.ids()
			if !slices.ContainsFunc(ids, isKnown) {
				others = append(others, row)
				continue
			}
			if !maySee.shows(&row) {
				continue
			}
			told = append(told, row)
			for _, link := range slices.DeleteFunc(ids, isKnown) {
				known[link] = true
				fresh = append(fresh, link)
			}
		}
	}
	slices.SortFunc(told, oldestFirst)
	if len(told) > maxStory { // how it began and how it ended matter most
		told = slices.Delete(told, maxStory/2, len(told)-maxStory/2)
	}
	return told, nil
}
