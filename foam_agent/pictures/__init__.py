"""The Visualization Agent: from what a request wants to see to checked pictures."""
