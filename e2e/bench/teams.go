package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// The numbers of packs that are compared.
const fewPacks, manyPacks = 5, 500

// A division is a way to tell the teams' packs apart. In each text, # stands for a team's number.
type division struct{ what, match, host, path, name string }

var divisions = []division{
	{"Host", "match: {hosts: [team#.example.org]}", "team#.example.org", "/mcp", ""},
	{"Wildcard host", "match: {hosts: ['*.team#.example.org']}", "api.team#.example.org", "/mcp", ""},
	{"Path prefix on one host", "match: {hosts: [example.org], paths: ['/team#/*']}", "example.org", "/team#/mcp", ""},
	{"The route's name for the pack", "", "example.org", "/mcp", "team#"},
}

func forTeam(text string, team int) string { return strings.ReplaceAll(text, "#", strconv.Itoa(team)) }

// teams is a folder of packs. The last team gets the requests and the changes.
type teams struct {
	division
	count int
	dir   string
	call  request
}

// write renames a team's pack into place.
func (t *teams) write(team int, declared string) error {
	path := filepath.Join(t.dir, forTeam("team#.yaml", team))
	text := forTeam(t.match, team) + "\npolicy: {tool-validation: {declared_tools: ['" + declared + "']}}\n"
	return errors.Join(os.WriteFile(path+".new", []byte(text), 0o600), os.Rename(path+".new", path))
}

const teamTool = "search"

func (b *bench) newTeams(d division, count int) (*teams, error) {
	dir, err := os.MkdirTemp(b.dir, "teams")
	if err != nil {
		return nil, err
	}
	t := &teams{division: d, count: count, dir: dir}
	t.call = request{
		host: forTeam(d.host, count), path: forTeam(d.path, count), pack: forTeam(d.name, count),
		body: []byte(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + teamTool + `","arguments":{"q":"a"}}}`),
	}
	for team := 1; team <= count; team++ {
		if err := t.write(team, teamTool); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func (b *bench) fewAndMany(d division) ([]*teams, error) {
	few, errFew := b.newTeams(d, fewPacks)
	many, errMany := b.newTeams(d, manyPacks)
	return []*teams{few, many}, errors.Join(errFew, errMany)
}

// manyTeams shows what a hundred times the packs cost a check and a reload.
func (b *bench) manyTeams(ctx context.Context) error {
	cost := newTable("Many packs: CPU per check of a small call, µs", "The packs differ by", "5 packs", "500 packs", "Ratio")
	for _, d := range divisions {
		both, err := b.fewAndMany(d)
		if err != nil {
			return err
		}
		trialOf := func(t *teams) trial { return trial{b.toolgate(t.dir), t.call, []request{t.call.withUndeclaredTool()}} }
		few, many, err := b.compareTrials(ctx, "many packs, "+d.what, trialOf(both[0]), trialOf(both[1]))
		if err != nil {
			return err
		}
		cost.add(d.what, few, many, many.over(few))
	}
	cost.print()
	return b.reloads(ctx)
}

func (b *bench) reloads(ctx context.Context) error {
	both, err := b.fewAndMany(divisions[0])
	if err != nil {
		return err
	}
	delay := newTable("Many packs: from one file's write to the changed verdict, ms", "--reload-interval", "5 packs", "500 packs", "Ratio")
	for _, interval := range []time.Duration{time.Second, 50 * time.Millisecond} {
		results, err := alternate(b, fmt.Sprint("reloads, every ", interval), both, func(t *teams) (sample, error) {
			s := b.toolgate(t.dir)
			s.env = []string{"TOOLGATE_RELOAD_INTERVAL=" + interval.String()}
			return s.with(ctx, func(p process) (sample, error) { return b.timeChanges(ctx, p, t, interval) })
		})
		if err != nil {
			return err
		}
		few := results[0][inForce]
		many := results[1][inForce]
		delay.add(interval.String(), few, many, many.over(few))
	}
	delay.print()
	return nil
}

// timeChanges takes the tool out of a pack and puts it back, at moments that are spread over the interval.
func (b *bench) timeChanges(ctx context.Context, p process, t *teams, interval time.Duration) (sample, error) {
	conn, err := dial(p)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	encoded := t.call.checkRequest(true)
	changes := []string{"other", teamTool, "other", teamTool}
	var total time.Duration
	for i, declared := range changes {
		time.Sleep(interval * time.Duration(2*i+1) / time.Duration(2*len(changes)))
		began := time.Now()
		if err := t.write(t.count, declared); err != nil {
			return nil, err
		}
		for {
			reply, err := check(ctx, conn, encoded)
			if err != nil {
				return nil, err
			}
			if reply.allows() == (declared == teamTool) {
				break
			}
			time.Sleep(time.Millisecond)
		}
		total += time.Since(began)
	}
	return sample{inForce: total.Seconds() * 1000 / float64(len(changes))}, nil
}
