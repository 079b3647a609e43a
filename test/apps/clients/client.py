import http.client
import socket
import ssl
import sys
import urllib.error
import urllib.parse
import urllib.request

way, url, file = sys.argv[1:]
parts = urllib.parse.urlsplit(url)
headers = {"Authorization": "Bearer sk_test_client"}
context = ssl.create_default_context(cafile=file)
context.verify_flags |= ssl.VERIFY_X509_STRICT

if way == "urllib":
    try:
        print(urllib.request.urlopen(urllib.request.Request(url, headers=headers), context=context).read())
    except urllib.error.HTTPError as answer:
        print(answer.read())
elif way == "direct":
    connection = http.client.HTTPSConnection(parts.netloc, context=context)
    connection.request("GET", parts.path, headers=headers)
    print(connection.getresponse().read())
else:
    raw = socket.socket()
    raw.connect((parts.hostname, parts.port))
    raw.sendall(b"GET / HTTP/1.0\r\n\r\n")
    print(raw.makefile().read())
