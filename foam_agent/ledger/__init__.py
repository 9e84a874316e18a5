"""What the request asks for, how it is put into a case, and how the finished case is checked against it."""
