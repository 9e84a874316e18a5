"""The compiler: from a Problem to its regime, and from both to a whole case. It borrows from no tutorial."""
