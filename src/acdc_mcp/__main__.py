from acdc_mcp.cli import main

main()
