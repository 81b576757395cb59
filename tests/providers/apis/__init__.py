"""Each vendor's API as a module with the same three functions.

check(request)      fails unless the vendor's own types or API model accept the request
transcript(request) the conversation in it, in one form for all vendors
frames(steps)       a reply on the wire, as the vendor's own types or parser accept it
"""
