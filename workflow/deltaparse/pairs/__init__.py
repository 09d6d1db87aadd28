"""Accuracy on minimal pairs, beside a control that knows only how frequent words are."""
