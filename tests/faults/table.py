"""The history table, on either DynamoDB, read and written behind Sideman's back."""

import sys

from harness import LOCAL_AWS, Process, free_port
from harness.clients import http_client, json_of

NAME = "sideman"


class Table:
    def __init__(self, server):
        self.port = server.port
        # Neither checks a signature, but moto finds the service and the region in it.
        scope = f"local/20260101/{LOCAL_AWS['AWS_REGION']}/dynamodb/aws4_request"
        signed = "SignedHeaders=host, Signature=0"
        headers = {
            "Authorization": f"AWS4-HMAC-SHA256 Credential={scope}, {signed}",
            "X-Amz-Date": "20260101T000000Z",
            "Content-Type": "application/x-amz-json-1.0",
        }
        self.http = http_client(server.url, headers=headers)

    def call(self, operation, **body):
        target = {"X-Amz-Target": f"DynamoDB_20120810.{operation}"}
        return json_of(self.http.post("/", json={"TableName": NAME, **body}, headers=target))

    def items(self, partition):
        query = {"KeyConditionExpression": "pk = :pk"}
        query["ExpressionAttributeValues"] = {":pk": {"S": partition}}
        page = self.call("Query", **query)
        items = page["Items"]
        while last := page.get("LastEvaluatedKey"):
            page = self.call("Query", **query, ExclusiveStartKey=last)
            items += page["Items"]
        return items

    def head(self, user_id, thread):
        key = {"pk": {"S": f"mcp_threads:{user_id}"}, "sk": {"S": thread}}
        return self.call("GetItem", Key=key)["Item"]

    def put(self, item, **numbers):
        changes = {name: {"N": str(int(value))} for name, value in numbers.items()}
        self.call("PutItem", Item={**item, **changes})


def on_dynoxide(launch):
    return Table(launch.dynamodb())


def on_moto(launch):
    port = free_port()
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", port]
    table = Table(launch.start(Process(command, port, launch.folder() / "moto.log", LOCAL_AWS)))
    keys = {"pk": "HASH", "sk": "RANGE"}
    table.call(
        "CreateTable",
        BillingMode="PAY_PER_REQUEST",
        KeySchema=[{"AttributeName": name, "KeyType": kind} for name, kind in keys.items()],
        AttributeDefinitions=[{"AttributeName": name, "AttributeType": "S"} for name in keys],
    )
    return table
