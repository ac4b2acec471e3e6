package doctor

// A way is how requests come to toolgate. Its value is its name in a finding.
type way string

const (
	viaExtAuthz    way = "Envoy's ext_authz"
	viaExtProc     way = "Envoy's ext_proc alone"
	viaProxy       way = "toolgate's built-in proxy"
	viaForwardAuth way = "forward-auth"
)

// wayOf goes by an answer that has a report.
func wayOf(a answer) way {
	switch {
	case a.isExtProcAlone:
		return viaExtProc
	case a.report.ForwardAuth:
		return viaForwardAuth
	case a.report.Edits:
		return viaProxy
	default:
		return viaExtAuthz
	}
}

// describeWay says which way was found. Envoy shows ext_proc a denial too, so one answer tells of both filters.
func describeWay(a answer) Finding {
	found := wayOf(a)
	if found == viaExtAuthz && a.probeStatus != "" {
		return healthy("the way in is %s with ext_proc", found)
	}
	return healthy("the way in is %s", found)
}
