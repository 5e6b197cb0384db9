from typing import Self

from pydantic import Field, model_validator

from precedent.variables.section import PREFIX, BadSetting, Section


class S3(Section):
    prefix = f"{PREFIX}S3_"

    bucket: str = Field(
        "", pattern=r"^(?-u:[\w.-]{3,63}(/[\w-][\w.-]*)*/?)$", description="like bucket or bucket/folder"
    )
    endpoint: str | None = Field(None, pattern=r"^https?://[^\s/@]+/?$", description="like https://s3.example.com")
    region: str = "us-east-1"
    access_key: str = ""
    secret_key: str = Field("", repr=False)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not (self.endpoint or self.access_key or self.secret_key):
            return self
        if not self.bucket:
            raise BadSetting("Set PRECEDENT_S3_BUCKET, or none of the PRECEDENT_S3_ variables.")
        # Without keys, boto3 searches for credentials as far as a cloud's metadata service. That is right on AWS alone.
        if not (self.access_key and self.secret_key):
            raise BadSetting("Set both PRECEDENT_S3_ACCESS_KEY and PRECEDENT_S3_SECRET_KEY.")
        return self

    def storage_options(self) -> dict[str, str | None]:
        bucket, _, folder = self.bucket.rstrip("/").partition("/")
        place = {"endpoint_url": self.endpoint, "bucket_name": bucket, "location": folder, "region_name": self.region}
        keys = {"access_key": self.access_key, "secret_key": self.secret_key, "security_token": None}
        return place | keys if self.access_key else place
