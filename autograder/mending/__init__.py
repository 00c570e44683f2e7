"""Find the few small edits after which a failing Python answer passes its cases."""
