"""Trees as SVG, PNG, DOT, Mermaid and LaTeX."""
