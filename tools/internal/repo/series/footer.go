package series

// Footer is the comments after the last patch of the series file.
func (b *Branch) Footer() string { return b.footer }
