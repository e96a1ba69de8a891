package series

// Present is the omission of a patch whose changes a branch has without it: in its base, or else in other patches.
func (b *Branch) Present(inBase bool) Omission {
	if inBase {
		return Omission{Status: Upstream, Reason: b.Base + " has the patch's changes."}
	}
	return Omission{Status: NotAffected, Reason: "Other patches of the series make this change."}
}
