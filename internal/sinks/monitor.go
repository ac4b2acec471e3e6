package sinks

import (
	"encoding/json"
	"fmt"
	"time"
)

const (
	checkEvery  = time.Second
	stallAfter  = 2 * time.Second  // for which one write may block before that is reported
	repeatEvery = 10 * time.Second // between reports on one log
	lastWords   = time.Second      // for which the reports at exit may wait
)

// A monitor reports logs that stall or lose lines. It has a goroutine of its
// own and only ever queues, so no stalled log can silence it.
type monitor struct {
	// Trouble with these logs is reported in the error log.
	logs []*watchedLog
	// Trouble with the error log is reported in the fallbacks, as JSON.
	errors    watchedLog
	fallbacks []*Queue

	stop, stopped chan struct{}
}

// A watchedLog is a log, and what was last reported of it.
type watchedLog struct {
	name  string
	queue *Queue

	reportedAt    time.Time
	reportedLost  int
	reportedStall bool
}

func (m *monitor) watch(name string, queue *Queue) {
	m.logs = append(m.logs, &watchedLog{name: name, queue: queue})
}

func (m *monitor) all() []*watchedLog { return append([]*watchedLog{&m.errors}, m.logs...) }

func (m *monitor) start() {
	m.stop = make(chan struct{})
	m.stopped = make(chan struct{})
	go m.run()
}

func (m *monitor) run() {
	defer close(m.stopped)
	ticker := time.NewTicker(checkEvery)
	defer ticker.Stop()
	for {
		select {
		case <-m.stop:
			return
		case <-ticker.C:
		}
		for _, log := range m.all() {
			if news := log.news(); news != "" {
				m.report(log, news)
			}
		}
	}
}

// news is what to report of the log now, or "".
func (w *watchedLog) news() string {
	status := w.queue.currentStatus()
	isStalled := status.blocked >= stallAfter
	hasLostMore := status.lost > w.reportedLost
	isFirstLoss := hasLostMore && w.reportedLost == 0
	if time.Since(w.reportedAt) < repeatEvery && !isFirstLoss {
		return ""
	}

	var news string
	switch {
	case hasLostMore:
		news = fmt.Sprintf("has lost %d lines: %s", status.lost, causeOfLoss(status))
	case isStalled:
		news = fmt.Sprintf("has stalled: %d lines are waiting, and will be lost unless its reader goes on", status.waiting)
	case w.reportedStall:
		news = "is being written again"
	default:
		return ""
	}
	w.reportedAt = time.Now()
	w.reportedLost = status.lost
	w.reportedStall = isStalled
	return news
}

func causeOfLoss(status queueStatus) string {
	if status.err != nil {
		return status.err.Error()
	}
	return "it did not take them in time; check its reader or its disk"
}

func (m *monitor) report(log *watchedLog, news string) {
	message := log.name + " " + news
	if log != &m.errors {
		fmt.Fprintln(m.errors.queue, "toolgate:", message)
		return
	}
	line, _ := json.Marshal(struct { // a time and a string always encode
		Time  time.Time `json:"time"`
		Error string    `json:"error"`
	}{time.Now(), message})
	for _, fallback := range m.fallbacks {
		fmt.Fprintf(fallback, "%s\n", line)
	}
}

// finish makes the last reports, in which a line that still waits is lost.
func (m *monitor) finish() error {
	close(m.stop)
	<-m.stopped

	var err error
	reportLoss := func(log *watchedLog) {
		status := log.queue.currentStatus()
		if lost := status.lost + status.waiting; lost > 0 {
			m.report(log, fmt.Sprintf("lost %d lines in all: %s", lost, causeOfLoss(status)))
			err = ErrLinesLost
		}
	}
	for _, log := range m.logs {
		log.queue.Flush(time.Now().Add(lastWords)) // it may hold a report on the error log
		reportLoss(log)
	}
	m.errors.queue.Flush(time.Now().Add(lastWords))
	reportLoss(&m.errors)

	deadline := time.Now().Add(lastWords)
	for _, fallback := range m.fallbacks {
		fallback.Flush(deadline)
	}
	return err
}

// totals are the lines that all logs have lost, and the logs that are stalled now.
func (m *monitor) totals() (lost, stalled int) {
	for _, log := range m.all() {
		status := log.queue.currentStatus()
		lost += status.lost
		if status.blocked >= stallAfter {
			stalled++
		}
	}
	return lost, stalled
}
